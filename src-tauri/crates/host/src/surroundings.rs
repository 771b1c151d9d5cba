//! What the host lends to the agent.

use std::path::PathBuf;
use std::sync::Arc;

use agent::{Arbiter, Processes, Secrets, Surroundings, Workbench};
use futures_util::future::BoxFuture;
use models::Model;
use process::Environment;
use protocol::{Event, KeySource, Result, Session};
use secrecy::SecretString;

use crate::{Host, Origin};

impl Host {
    pub(crate) fn workbench(&self, session: &Session) -> Result<Workbench> {
        let (root, home) = (PathBuf::from(&session.workspace), self.0.home.create()?);
        Ok(Workbench {
            session: session.id.clone(),
            processes: self.0.processes.of(&session.id, || Processes::new(root.clone(), home.clone())),
            root,
            home,
            web_search: self.config()?.settings.web_search,
            store: self.store()?,
            checkpoints: self.checkpoints()?,
            surroundings: Arc::new(self.clone()),
        })
    }
}

impl Surroundings for Host {
    fn emit(&self, mut event: Event) {
        self.0.keys.secrets().mask(&mut event);
        self.0.events.emit(event);
    }

    fn model<'a>(&'a self, name: &'a str) -> BoxFuture<'a, Result<Arc<Model>>> {
        Box::pin(async move {
            let saved = self.config()?.model(name)?.clone();
            let key = self.0.keys.read(&saved.key).await?;
            Ok(Arc::new(self.build_model(saved.profile, key)?))
        })
    }

    fn key<'a>(&'a self, source: &'a KeySource) -> BoxFuture<'a, Result<Option<SecretString>>> {
        Box::pin(self.0.keys.read(source))
    }

    fn environment(&self) -> BoxFuture<'_, Environment> {
        Box::pin(async {
            let build = || async {
                match self.0.origin {
                    Origin::Terminal => Environment::inherited(),
                    Origin::Desktop => self.0.keys.strip_from(Environment::inherited()).with_login_path().await,
                }
            };
            self.0.keys.strip_from(self.0.environment.get_or_init(build).await.clone())
        })
    }

    fn check_sandbox(&self) -> BoxFuture<'_, Result<()>> {
        Box::pin(async {
            self.0.sandbox.get_or_try_init(|| async { sandbox::check(&self.environment().await).await }).await.copied()
        })
    }

    fn reviewer(&self) -> BoxFuture<'_, Result<Arbiter>> {
        Box::pin(self.arbiter())
    }

    fn secrets(&self) -> Secrets {
        self.0.keys.secrets()
    }
}
