//! `--attach`.

use protocol::{Protocol, Words};
use serde_json::json;
use tiller_tests::Rig;
use tiller_tests::model::ScriptedModel;
use tiller_tests::model::Step;

use crate::{PICTURE, assert_says};

#[test]
fn an_image_and_a_file_reach_every_protocol_after_the_originals_are_gone() {
    let rig = Rig::around(ScriptedModel::start());
    rig.write("mail/misnamed.txt", PICTURE);
    rig.write("mail/错误.log", "\u{feff}disk full\n");
    for protocol in Protocol::ALL {
        rig.connect(protocol.word(), *protocol, "--no-key");
    }
    rig.run("Why?", "--attach mail/misnamed.txt --attach mail/错误.log").exits(0);
    std::fs::remove_dir_all(rig.workspace.join("mail")).unwrap();
    for protocol in Protocol::ALL {
        rig.resume(&format!("And? --model {protocol}")).exits(0);
        let request = rig.model.last_request();
        assert_eq!((request.protocol, request.images().len()), (*protocol, 1));
        assert_says(&request.all_text(), &["错误.log\">\ndisk full"]);
    }
    let export = rig.query("sessions export latest");
    let image = json!(rig.model.last_request().images()[0].base64);
    assert!(export["blobs"].as_object().unwrap().values().any(|blob| *blob == image));
}

#[test]
fn what_no_model_could_read_is_refused_before_it_enters_a_session() {
    let rig = Rig::connected();
    rig.write("cut.gif", &PICTURE[..20]);
    rig.write("program.bin", b"\x7fELF\0\0\0\x01");
    rig.write("folder/inside.txt", "");
    for name in ["cut.gif", "program.bin", "folder", "absent.png"] {
        let run = rig.run("Look.", &format!("--attach {name}")).exits(2);
        assert_eq!(run.failure(), "invalid_attachment");
        assert_says(&run.stderr, &[name]);
    }
    assert_eq!(rig.query("sessions list"), json!([]));
}

#[test]
fn a_model_without_vision_is_sent_no_image() {
    let rig = Rig::around(ScriptedModel::start());
    rig.connect("main", Protocol::OpenAiChat, "--no-key --no-vision");
    rig.write("dot.gif", PICTURE);
    rig.run("Look.", "--attach dot.gif").exits(0);
    assert!(rig.model.last_request().images().is_empty());
}

#[test]
fn a_server_that_refuses_an_image_is_asked_again_without_it() {
    let rig = Rig::connected();
    rig.write("dot.gif", PICTURE);
    rig.model.script([Step::error(400, "image_url is only supported by certain models.")]);
    assert_says(&rig.run("Look.", "--attach dot.gif").exits(0).event("warning").to_string(), &["turn vision off"]);
}
