//! `tiller reviewer`.

use protocol::{Nothing, Result, SetReviewer};

use super::Invocation;
use super::key::KeyFlags;
use crate::print;

#[derive(clap::Subcommand)]
pub(crate) enum Verb {
    /// Test a reviewer, and choose it for the `reviewed` trust level
    Setup {
        /// A profile from `tiller models list`
        #[arg(long, value_name = "NAME", required_unless_present = "jev", conflicts_with_all = ["jev", "KeyFlags"])]
        model: Option<String>,
        /// The address of the Jev service
        #[arg(long, value_name = "URL", requires = "KeyFlags")]
        jev: Option<String>,
        #[command(flatten)]
        key: KeyFlags,
    },
    /// Put a harmless call to the reviewer
    Test,
    /// Have no reviewer
    Remove,
}

pub(crate) async fn execute(cli: &Invocation, verb: Verb) -> Result<()> {
    match verb {
        Verb::Setup { model, jev, key } => {
            let choice = match jev.zip(key.read()?) {
                Some((url, key)) => SetReviewer::Jev { url, key },
                None => SetReviewer::Model(model.unwrap_or_default()),
            };
            cli.confirm(&cli.host.set_reviewer(choice).await?, "The reviewer answers. Use it with --trust reviewed.");
        }
        Verb::Test => {
            let review = cli.host.test_reviewer(Nothing {}).await?;
            cli.confirm(
                &review,
                format!("{} after {}: {}", review.ruling, print::duration(review.duration_ms), review.reason),
            );
        }
        Verb::Remove => cli.confirm(&cli.host.set_reviewer(SetReviewer::None).await?, "There is no reviewer now."),
    }
    Ok(())
}
