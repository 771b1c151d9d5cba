//! What a model writes stays text.

use std::net::{Ipv4Addr, TcpListener};

use serde_json::json;

use crate::{chromium, sign_in, with_workspace};

#[tokio::test]
async fn markdown_with_html_or_a_remote_image_runs_and_fetches_nothing() {
    let rig = with_workspace();
    let remote = TcpListener::bind((Ipv4Addr::LOCALHOST, 0)).unwrap();
    remote.set_nonblocking(true).unwrap();
    let url = format!("http://{}/bait", remote.local_addr().unwrap());
    rig.model.script([format!(
        "<script>window.ran = true</script>\n\n<img src='{url}' onerror='window.ran = true'>\n\n\
         <iframe src='{url}'></iframe> <link rel=stylesheet href='{url}'> <style>@import '{url}';</style>\n\n\
         ![chart]({url}) ![own](/bait) [press](javascript:window.ran=true)\n\nThe end."
    )]);
    let (server, page) = (rig.serve(0), chromium(&rig).await);
    sign_in(&page, server.port, &server.token).await;
    page.evaluate("window.blocked = []; onsecuritypolicyviolation = (event) => blocked.push(event.blockedURI)").await;
    page.send("Show me").await;
    page.shows(".session[data-status=completed] .markdown", "The end.").await;
    page.shows(".markdown", "<script>window.ran = true</script>").await;
    page.click(".markdown [title^=javascript]").await;

    let traces = "return [
        window.ran ?? false,
        document.querySelectorAll('.markdown :is(script, img, iframe, link, style, [href^=javascript])').length,
        performance.getEntriesByType('resource').filter(({ name }) => name.includes('bait')),
        blocked,
    ]";
    assert_eq!(page.evaluate(traces).await, json!([false, 0, [], []]));

    // Should the renderer ever slip, the policy holds.
    let slip = format!(
        "document.body.insertAdjacentHTML('beforeend', `<img src='{url}' onerror='window.ran = true'>`);
        return new Promise((resolve) => document.body.lastChild.addEventListener('error', () => resolve(window.ran ?? false)))"
    );
    assert_eq!(page.evaluate(&slip).await, false);
    assert!(remote.accept().is_err(), "The remote host was contacted.");
}
