//! Who may do what: approvals, saved rules, the reviewer and the sandbox.

use agent::{Arbiter, Surroundings};
use protocol::*;

use crate::Host;
use crate::workspaces::resolve_folder;

const REVIEWER: &str = "reviewer";

impl Host {
    pub async fn list_approvals(&self, _: Nothing) -> Result<Vec<Approval>> {
        self.store()?.pending_approvals(None)
    }

    pub async fn answer_approval(
        &self,
        AnswerApproval { approval, answer, always }: AnswerApproval,
    ) -> Result<Approval> {
        let store = self.store()?;
        let approval = store.approval(&approval)?;
        let fits = match answer {
            Answer::Allow { .. } => true,
            Answer::Deny { .. } => always.is_none(),
            Answer::Reply { .. } => always.is_none() && approval.concern == Concern::Question,
            Answer::Withdrawn => false,
        };
        if !fits {
            let message = format!("Approval {} cannot be answered that way.", approval.id);
            return Err(Error::new(ErrorCode::InvalidInput, message, "Allow it or deny it."));
        }
        let allow = |pattern| gate::check_rule(&Rule { kind: RuleKind::Allow, pattern });
        let rules = always.into_iter().flatten().map(allow).collect::<Result<Vec<_>>>()?;

        let session = store.session(&approval.session)?;
        self.append(&session, Entry::ApprovalAnswered { approval: approval.id.clone(), answer })?;
        for rule in rules {
            self.save_rule(Some(session.workspace.clone()), rule)?;
        }
        Ok(approval)
    }

    pub async fn list_rules(&self, _: Nothing) -> Result<Vec<SavedRule>> {
        self.store()?.rules(None)
    }

    pub async fn add_rule(&self, AddRule { rule, workspace }: AddRule) -> Result<SavedRule> {
        self.save_rule(workspace.as_deref().map(resolve_folder).transpose()?, gate::check_rule(&rule)?)
    }

    pub async fn remove_rule(&self, RuleRef { id }: RuleRef) -> Result<SavedRule> {
        let store = self.store()?;
        let rule = store.rules(None)?.into_iter().find(|rule| rule.id == id).ok_or_else(|| {
            Error::new(ErrorCode::InvalidInput, format!("There is no rule {id}."), "`tiller rules list` numbers them.")
        })?;
        store.remove_rule(id)?;
        self.emit(Event::SettingsChanged);
        Ok(rule)
    }

    fn save_rule(&self, workspace: Option<String>, rule: Rule) -> Result<SavedRule> {
        let saved = self.store()?.add_rule(workspace, rule)?;
        self.emit(Event::SettingsChanged);
        self.0.runs.wake_all();
        Ok(saved)
    }

    pub async fn check_sandbox(&self, _: Nothing) -> Result<SandboxStatus> {
        Ok(SandboxStatus { unavailable: Surroundings::check_sandbox(self).await.err() })
    }

    pub async fn set_reviewer(&self, choice: SetReviewer) -> Result<Settings> {
        let key_of = |reviewer: &Option<Reviewer>| match reviewer {
            Some(Reviewer::Jev { key, .. }) => Some(key.clone()),
            _ => None,
        };
        let old_key = key_of(&self.config()?.settings.reviewer);
        let reviewer = match choice {
            SetReviewer::None => None,
            SetReviewer::Model(name) => {
                Arbiter::Model(self.model(&name).await?).test().await?;
                Some(Reviewer::Model(name))
            }
            SetReviewer::Jev { url, key } => {
                Arbiter::jev(&url, self.0.keys.read_input(&key, old_key.as_ref()).await?)?.test().await?;
                Some(Reviewer::Jev {
                    url: url.trim().into(),
                    key: self.0.keys.save(&key, old_key.as_ref(), REVIEWER).await?,
                })
            }
        };
        let written = self.edit_config(|file| file.replace(REVIEWER, reviewer.as_ref()));
        self.0.keys.tidy(old_key.as_ref(), key_of(&reviewer).as_ref(), written.is_ok()).await;
        written?;
        self.get_settings(Nothing {}).await
    }

    pub async fn test_reviewer(&self, _: Nothing) -> Result<Review> {
        let mut outcome = self.arbiter().await?.test().await;
        self.secrets().mask(&mut outcome);
        outcome
    }

    pub(crate) async fn arbiter(&self) -> Result<Arbiter> {
        match self.chosen_reviewer()? {
            Reviewer::Model(name) => Ok(Arbiter::Model(self.model(&name).await?)),
            Reviewer::Jev { url, key } => Arbiter::jev(&url, self.0.keys.read(&key).await?),
        }
    }

    fn chosen_reviewer(&self) -> Result<Reviewer> {
        self.config()?.settings.reviewer.ok_or_else(|| {
            let hint = "Choose one in Settings or with `tiller reviewer setup`, or use another trust level.";
            Error::new(ErrorCode::NoReviewer, "No reviewer is set up.", hint)
        })
    }

    /// A session's setup after a change, whose new parts are checked and put in their stored form.
    pub(crate) fn changed_setup(&self, setup: &Setup, mut change: SetupChange) -> Result<Setup> {
        if let Some(name) = &mut change.model {
            name.clone_from(&self.config()?.model(name)?.name);
        }
        if change.trust == Some(Trust::Reviewed) {
            self.chosen_reviewer()?;
        }
        let kept_or_resolved =
            |folder: &String| if setup.folders.contains(folder) { Ok(folder.clone()) } else { resolve_folder(folder) };
        change.folders = change.folders.map(|folders| distinct(folders.iter().map(kept_or_resolved))).transpose()?;
        change.rules = change.rules.map(|rules| distinct(rules.iter().map(gate::check_rule))).transpose()?;
        Ok(change.applied_to(setup))
    }
}

fn distinct<T: PartialEq>(items: impl Iterator<Item = Result<T>>) -> Result<Vec<T>> {
    let mut kept = Vec::new();
    for item in items {
        let item = item?;
        if !kept.contains(&item) {
            kept.push(item);
        }
    }
    Ok(kept)
}
