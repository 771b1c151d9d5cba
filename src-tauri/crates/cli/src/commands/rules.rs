//! `tiller rules`.

use protocol::{AddRule, Nothing, Result, Rule, RuleKind, RuleRef, SavedRule};

use super::Invocation;

#[derive(clap::Subcommand)]
pub(crate) enum Verb {
    /// List the saved rules
    List,
    /// Let matching calls run without asking
    Allow(NewRule),
    /// Deny matching calls, at every trust level
    Deny(NewRule),
    /// Remove a rule by its number in the list
    Remove { id: u64 },
}

#[derive(clap::Args)]
pub(crate) struct NewRule {
    /// Such as 'shell(git status)', 'shell(uv sync):network', 'read(GLOB)', 'edit(GLOB)', 'web_fetch(HOST)' or a tool
    rule: String,
    /// In every workspace, not only this one
    #[arg(long, conflicts_with = "workspace")]
    everywhere: bool,
}

pub(crate) async fn execute(cli: &Invocation, verb: Verb) -> Result<()> {
    let (kind, new) = match verb {
        Verb::Allow(new) => (RuleKind::Allow, new),
        Verb::Deny(new) => (RuleKind::Deny, new),
        Verb::List => {
            let row = |saved: &SavedRule| {
                [saved.id.to_string(), saved.rule.kind.to_string(), saved.rule.pattern.clone(), place(saved).into()]
            };
            cli.list(
                &cli.host.list_rules(Nothing {}).await?,
                ["ID", "KIND", "RULE", "HOLDS IN"],
                row,
                "No rules are saved.",
            );
            return Ok(());
        }
        Verb::Remove { id } => {
            let removed = cli.host.remove_rule(RuleRef { id }).await?;
            cli.confirm(&removed, format!("Removed: {} {}", removed.rule.kind, removed.rule.pattern));
            return Ok(());
        }
    };
    let workspace = if new.everywhere { None } else { Some(cli.folder()?) };
    let saved = cli.host.add_rule(AddRule { rule: Rule { kind, pattern: new.rule }, workspace }).await?;
    cli.confirm(&saved, format!("Saved as rule {}: {kind} {} in {}", saved.id, saved.rule.pattern, place(&saved)));
    Ok(())
}

fn place(rule: &SavedRule) -> &str {
    rule.workspace.as_deref().unwrap_or("every workspace")
}
