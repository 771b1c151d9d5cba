//! What the host lends to the agent.

use std::sync::Arc;

use agent::{Secrets, Surroundings, Workbench};
use futures_util::future::BoxFuture;
use models::Model;
use process::Environment;
use protocol::{Event, KeySource, Result, Session};
use secrecy::SecretString;

use crate::{Host, Origin};

impl Host {
    pub(crate) fn workbench(&self, session: &Session) -> Result<Workbench> {
        Ok(Workbench {
            session: session.id.clone(),
            root: session.workspace.clone().into(),
            home: self.0.home.create()?,
            web_search: self.config()?.settings.web_search,
            store: self.store()?,
            jobs: self.0.jobs.of(&session.id),
            surroundings: Arc::new(self.clone()),
        })
    }
}

impl Surroundings for Host {
    fn emit(&self, event: Event) {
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

    fn secrets(&self) -> Secrets {
        self.0.keys.secrets()
    }
}
