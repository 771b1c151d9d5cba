//! Proxies named by the environment.

use protocol::Protocol;
use tiller_tests::Rig;
use tiller_tests::model::{ScriptedModel, Step};

/// Runs against this address, with a proxy that answers for it in person. Gives the answer.
fn answer_from(rig: &Rig, address: &str) -> String {
    let proxy = ScriptedModel::start();
    // Only a proxy is asked for a whole address instead of a path.
    proxy.answer_path(&format!("{address}/chat/completions"), Step::text("Proxied."));
    let add = "models add main --protocol openai_chat_completions --model scripted --no-key --no-verify --base-url";
    rig.tiller(add).arg(address).exits(0);
    rig.tiller("run Go").env("HTTP_PROXY", proxy.base_url(Protocol::Ollama)).exits(0).stdout
}

#[test]
fn another_host_is_reached_through_the_proxy() {
    assert_eq!(answer_from(&Rig::around(ScriptedModel::start()), "http://models.invalid/v1"), "Proxied.\n");
}

#[test]
fn this_machine_is_reached_directly() {
    for host in ["127.0.0.1", "localhost"] {
        let rig = Rig::around(ScriptedModel::start());
        rig.model.script(["Direct."]);
        let address = rig.model.base_url(Protocol::OpenAiChat).replace("127.0.0.1", host);
        assert_eq!(answer_from(&rig, &address), "Direct.\n");
    }
}
