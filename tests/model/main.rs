//! `search --semantic` with the real `hookctl-embed`. One test downloads the default model.

#[expect(dead_code, reason = "the other tests use the rest of it")]
#[path = "../it/sandbox.rs"]
mod sandbox;

use std::io::{BufRead, BufReader, Write};
use std::net::TcpListener;
use std::{env, fs, thread};

use sandbox::{Ran, Sandbox, assert_has, feed, parse_lines, write};

const COMPANION: &str = env!("CARGO_BIN_EXE_hookctl-embed");
const MODEL: &str = "sentence-transformers--all-MiniLM-L6-v2";
const FOUND: &str = "authentication failure";

fn recorded() -> Sandbox {
    let sandbox = Sandbox::new();
    sandbox.prompt("s", "Round the invoice totals to whole cents");
    sandbox.prompt("s", "Users get an authentication failure after an hour");
    sandbox.answer("s", "The chart's legend now wraps on narrow screens.");
    sandbox
}

fn search(sandbox: &Sandbox, variables: &[(&str, &str)]) -> Ran {
    let mut command = sandbox.hookctl(&["search", "--semantic", "--json", "-n1", "login bug"]);
    feed(command.envs(variables.iter().copied()), b"")
}

#[test]
fn login_bug_finds_authentication_failure() {
    let sandbox = recorded();
    assert_eq!(sandbox.out(&["search", "--json", "login bug"]), "");
    let for_network = |name: &str| {
        name.starts_with("HF_HUB_D")
            || name.starts_with("SSL_")
            || name == "HF_ENDPOINT"
            || name.to_lowercase().ends_with("_proxy")
    };
    let outer: Vec<_> = env::vars().filter(|(name, _)| for_network(name)).collect();
    let ran = search(&sandbox, &Vec::from_iter(outer.iter().map(|(k, v)| (&**k, &**v))));
    assert_eq!(ran.stderr, "");
    assert_has(&ran.ok(), &[FOUND]);

    // From here on there is no download: our own copy, then the hub's cache, then a folder.
    let offline = [("HF_HUB_OFFLINE", "1")];
    assert_has(&search(&sandbox, &offline).ok(), &[FOUND]);
    let cached = sandbox.home.join(format!(".cache/huggingface/hub/models--{MODEL}"));
    write(cached.join("refs/main"), "abc");
    fs::create_dir(cached.join("snapshots")).unwrap();
    let folder = cached.join("snapshots/abc");
    fs::rename(sandbox.data.join("models").join(MODEL), &folder).unwrap();
    assert_has(&search(&sandbox, &offline).ok(), &[FOUND]);
    let pooling = folder.join("1_Pooling");
    fs::rename(&pooling, cached.join("aside")).unwrap();
    assert_has(&search(&sandbox, &offline).stderr, &["not all of it"]);
    fs::rename(cached.join("aside"), &pooling).unwrap();
    fs::remove_file(cached.join("refs/main")).unwrap();
    assert_has(&search(&sandbox, &offline).stderr, &["text search only", "HF_HUB_OFFLINE"]);
    sandbox.config(&format!("[semantic]\nmodel = {folder:?}"));
    assert_has(&search(&sandbox, &offline).ok(), &[FOUND]);

    // Padding, to share a batch with a longer text, must not change a vector.
    let requests =
        b"[\"login bug\"]\n[\"\", \"login bug\", \"a text that is quite a bit longer\"]\n";
    let replies = parse_lines(&feed(sandbox.program(COMPANION).args([&folder; 2]), requests).ok());
    let [alone, padded] = [&replies[1]["vectors"][0], &replies[2]["vectors"][1]]
        .map(|vector| serde_json::from_value::<Vec<f32>>(vector.clone()).unwrap());
    assert_eq!(alone.len(), 384);
    assert!(alone.iter().zip(padded).all(|(a, b)| (a - b).abs() < 1e-3));
}

/// A hub that gives one response; joining it yields the request.
fn hub(response: &'static str) -> (String, thread::JoinHandle<String>) {
    let listener = TcpListener::bind("127.0.0.1:0").unwrap();
    let endpoint = format!("http://{}/", listener.local_addr().unwrap());
    let serve = move || {
        let (mut stream, _) = listener.accept().unwrap();
        let lines = BufReader::new(&stream).lines().map(Result::unwrap);
        let request: Vec<_> = lines.take_while(|line| !line.is_empty()).collect();
        stream.write_all(response.as_bytes()).unwrap();
        request.join("\n")
    };
    (endpoint, thread::spawn(serve))
}

#[test]
fn a_refused_or_cut_download_is_explained_and_leaves_nothing() {
    for (response, remedy) in [
        ("HTTP/1.1 404 Not Found\r\nContent-Length: 0\r\n\r\n", "OWNER/NAME"),
        ("HTTP/1.1 200 OK\r\nContent-Length: 99\r\n\r\n{", "try again"),
    ] {
        let sandbox = recorded();
        let (endpoint, server) = hub(response);
        let ran = search(&sandbox, &[("HF_ENDPOINT", &endpoint), ("HF_TOKEN", "made-up")]);
        assert_has(&ran.stderr, &["text search only", "cannot download", remedy]);
        assert_has(&server.join().unwrap(), &["GET /sentence-transformers/", "Bearer made-up"]);
        assert_eq!(sandbox.sh(r#"find "$HOOKCTL_HOME" -path '*/models/*' -type f"#), "");
    }
}

#[test]
fn the_token_of_a_login_is_sent() {
    let sandbox = recorded();
    write(sandbox.home.join(".cache/huggingface/token"), "from-login\n");
    let (endpoint, server) = hub("HTTP/1.1 404 Not Found\r\nContent-Length: 0\r\n\r\n");
    search(&sandbox, &[("HF_ENDPOINT", &endpoint)]);
    assert_has(&server.join().unwrap(), &["Bearer from-login"]);
}

#[test]
fn a_wrong_model_in_the_config_is_explained() {
    let sandbox = recorded();
    write(sandbox.home.join("broken/config.json"), "{}");
    for (model, warning) in [("~/broken", "broken/config.json"), ("../up", "not a model's name")] {
        sandbox.config(&format!("[semantic]\nmodel = '{model}'"));
        let ran = search(&sandbox, &[("HF_HUB_OFFLINE", "1")]);
        assert_has(&ran.stderr, &["text search only", warning]);
    }
}

#[test]
fn hookctl_itself_links_none_of_the_models_libraries() {
    for library in ["candle", "tokenizers", "ureq", "rustls"] {
        let has = |path| {
            memchr::memmem::find(&fs::read(path).unwrap(), format!("/{library}-").as_bytes())
                .is_some()
        };
        assert!(has(COMPANION) && !has(sandbox::BINARY), "{library}");
    }
}
