//! `tiller models`.

use std::process::ExitCode;

use protocol::{
    Ability, Error, ErrorCode, KeyInput, ListModels, ModelDetails, ModelDraft, ModelName, ModelTest, Nothing,
};
use protocol::{Profile, Result, SaveModel, SavedModel, Words};

use super::Invocation;
use super::key::{self, KeyFlags};
use super::profile::{EndpointFlags, ModelFlags, OptionalField};
use crate::print::{self, BAD, FAINT, GOOD, PLAIN, Styled};

#[derive(clap::Subcommand)]
pub(crate) enum Verb {
    /// Test a model and save it as a profile
    Add(Box<Save>),
    /// Change a profile; what no flag names stays
    Edit {
        #[command(flatten)]
        save: Box<Save>,
        #[arg(long, value_name = "NEW_NAME")]
        rename: Option<String>,
        /// Clear an optional field; may be repeated
        #[arg(long, value_name = "FIELD")]
        unset: Vec<OptionalField>,
    },
    /// List the profiles
    List {
        /// Only those whose name, model, protocol or address holds this text
        filter: Option<String>,
    },
    /// Show a profile, with its key masked
    Show { name: Option<String> },
    /// Check that a profile answers, streams and calls tools
    Test { name: Option<String> },
    /// Make a profile the default
    Use { name: String },
    /// Remove a profile, and its key from the keychain
    Remove { name: String },
    /// List the models that a server offers
    Available {
        /// Ask the server of this profile
        name: Option<String>,
        #[command(flatten)]
        endpoint: EndpointFlags,
        #[command(flatten)]
        key: KeyFlags,
    },
    /// List the providers that --preset knows
    Presets,
}

#[derive(clap::Args)]
pub(crate) struct Save {
    /// Your name for the profile
    name: String,
    #[command(flatten)]
    endpoint: EndpointFlags,
    #[command(flatten)]
    key: KeyFlags,
    #[command(flatten)]
    model: ModelFlags,
    /// Make it the default
    #[arg(long)]
    default: bool,
    /// Save it without testing it
    #[arg(long)]
    no_verify: bool,
}

pub(crate) async fn execute(cli: &Invocation, verb: Verb) -> Result<ExitCode> {
    let host = &cli.host;
    match verb {
        Verb::Add(flags) => save(cli, *flags, None, None).await?,
        Verb::Edit { save: mut flags, rename, unset } => {
            let SavedModel { name, mut profile, .. } = details(cli, Some(flags.name.clone())).await?.saved;
            flags.name = name;
            unset.into_iter().for_each(|field| field.unset(&mut profile));
            save(cli, *flags, Some(profile), rename).await?;
        }
        Verb::List { filter } => {
            cli.warn_of_setting_problems().await?;
            let row = |SavedModel { name, default, key, profile, .. }: &SavedModel| {
                let name = format!("{} {name}", if *default { '*' } else { ' ' });
                [
                    name,
                    profile.model.clone(),
                    profile.protocol.to_string(),
                    profile.base_url.clone(),
                    key::describe(key),
                ]
            };
            let none = "No profiles. Add one with `tiller models add`.";
            cli.list(
                &host.list_models(ListModels { filter }).await?,
                ["  NAME", "MODEL", "PROTOCOL", "ADDRESS", "KEY"],
                row,
                none,
            );
        }
        Verb::Show { name } => show(cli, &details(cli, name).await?),
        Verb::Test { name } => {
            let SavedModel { name, profile, .. } = details(cli, name).await?.saved;
            let test = host.test_model(ModelDraft { profile, key: KeyInput::Keep, editing: Some(name) }).await?;
            return Ok(report(cli, &test));
        }
        Verb::Use { name } => {
            let model = host.use_model(ModelName { name }).await?;
            cli.confirm(&model, format!("New sessions use {}.", model.name));
        }
        Verb::Remove { name } => {
            let removed = host.remove_model(ModelName { name }).await?;
            cli.confirm(&removed, format!("Removed {}.", removed.name));
        }
        Verb::Available { name, endpoint, key } => {
            let saved = match &name {
                Some(_) => Some(details(cli, name.clone()).await?.saved.profile),
                None => None,
            };
            let profile = endpoint.apply(saved, &host.list_presets(Nothing {}).await?)?;
            let offered = host
                .discover_models(ModelDraft { profile, key: key.read()?.unwrap_or(KeyInput::Keep), editing: name })
                .await?;
            let tokens = |limit: Option<u32>| limit.map_or("unknown".into(), |limit| limit.to_string());
            let row = |model: &protocol::OfferedModel| {
                [model.id.clone(), tokens(model.context_window), tokens(model.max_output)]
            };
            cli.list(&offered, ["MODEL", "CONTEXT", "OUTPUT"], row, "The server lists no models.");
        }
        Verb::Presets => {
            let row =
                |preset: &protocol::Preset| [preset.name.clone(), preset.protocol.to_string(), preset.base_url.clone()];
            cli.list(
                &host.list_presets(Nothing {}).await?,
                ["PRESET", "PROTOCOL", "ADDRESS"],
                row,
                "There are no presets.",
            );
        }
    }
    Ok(ExitCode::SUCCESS)
}

async fn save(cli: &Invocation, flags: Save, saved: Option<Profile>, rename: Option<String>) -> Result<()> {
    let editing = saved.is_some().then(|| flags.name.clone());
    let presets = cli.host.list_presets(Nothing {}).await?;
    let profile = flags.model.apply(flags.endpoint.apply(saved, &presets)?);
    let keyless = presets.iter().any(|preset| !preset.needs_key && preset.base_url == profile.base_url);
    if profile.model.is_empty() {
        let hint = "Give --model; `tiller models available` lists what a server offers.";
        return Err(Error::new(ErrorCode::InvalidInput, "No model is named.", hint));
    }
    let key = flags.key.read()?.or((editing.is_some() || keyless).then_some(KeyInput::Keep)).ok_or_else(|| {
        Error::new(
            ErrorCode::InvalidInput,
            "Say where the key comes from.",
            "Give --key-stdin, --key-env VAR or --no-key.",
        )
    })?;
    let (name, draft) = (rename.unwrap_or(flags.name), ModelDraft { profile, key, editing });
    let model =
        cli.host.save_model(SaveModel { name, draft, make_default: flags.default, verify: !flags.no_verify }).await?;
    let tested = if flags.no_verify { "" } else { " It answers, streams and calls tools." };
    let mut sentence = format!("Saved {}{}.{tested}", model.name, if model.default { ", the default" } else { "" });
    if model.profile.context_window.is_none()
        && let Some(window) = details(cli, Some(model.name.clone())).await?.effective_context_window
    {
        sentence += &format!("\nIts context window is taken to be {window} tokens; --context-window sets another.");
    }
    cli.confirm(&model, sentence);
    Ok(())
}

/// Without a name, the default profile.
async fn details(cli: &Invocation, name: Option<String>) -> Result<ModelDetails> {
    let name = name.or(cli.host.get_settings(Nothing {}).await?.default_model).ok_or_else(|| {
        Error::new(ErrorCode::NoModel, "No model is connected.", "Connect one with `tiller models add`.")
    })?;
    cli.host.show_model(ModelName { name }).await
}

fn show(cli: &Invocation, details: &ModelDetails) {
    if cli.json {
        return print::json(details);
    }
    let SavedModel { name, default, key, profile, .. } = &details.saved;
    let effective = Profile {
        context_window: details.effective_context_window,
        max_output: details.effective_max_output,
        price: details.effective_price,
        ..profile.clone()
    };
    let fields = serde_json::to_value(effective).unwrap_or_default();
    let mut rows: Vec<[String; 2]> = (fields.as_object().into_iter().flatten())
        .map(|(field, value)| [field.clone(), value.as_str().map_or(value.to_string(), String::from)])
        .collect();
    rows.push(["key".into(), format!("{} {}", key::describe(key), details.masked_key.as_deref().unwrap_or_default())]);
    print::table([name, if *default { "(default)" } else { "" }], rows).to_stdout();
}

fn report(cli: &Invocation, test: &ModelTest) -> ExitCode {
    if cli.json {
        print::json(test);
    } else {
        let mut out = Styled::default();
        for ability in Ability::ALL {
            let (label, measure) = match ability {
                Ability::Answers => ("Answers", test.first_output_ms.map(print::duration)),
                Ability::Streams => ("Streams", test.tokens_per_second.map(|rate| format!("{rate:.0} tokens/s"))),
                Ability::CallsTools => ("Calls tools", None),
            };
            let (style, mark) = if test.proven.contains(ability) { (GOOD, "✓ ") } else { (BAD, "✗ ") };
            out.add(style, mark)
                .add(PLAIN, label)
                .line(FAINT, measure.map_or(String::new(), |measure| format!("  {measure}")));
        }
        out.to_stdout();
        test.error.iter().for_each(|error| print::error(error, false));
    }
    ExitCode::from(if test.error.is_some() { crate::EXIT_FAILED } else { 0 })
}
