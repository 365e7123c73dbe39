use std::fs;
use std::os::unix::fs::PermissionsExt;

use serde_json::{Value, json};

use crate::sandbox::{Sandbox, assert_has, assert_lacks, feed};

fn found(sandbox: &Sandbox, args: &[&str]) -> Vec<Value> {
    sandbox.json_lines(&[&["search", "--json"], args].concat())
}

fn summaries(sandbox: &Sandbox, args: &[&str]) -> Vec<String> {
    found(sandbox, args).iter().map(|hit| hit["summary"].as_str().unwrap().to_owned()).collect()
}

#[test]
fn every_sort_of_text_is_found_as_soon_as_it_is_recorded() {
    let sandbox = Sandbox::new();
    assert_has(&sandbox.out(&["search", "anything"]), &["Nothing is recorded yet"]);
    sandbox.prompt("one", "Le café est fermé; 用户认证失败了, 로그인이 안 돼요");
    sandbox.answer("one", "I renamed parseHttpHeader to read_header_line.");
    sandbox.edit("one", "src/net/upload.rs", "a", "b");
    sandbox.bash("one", "make dist", "error E0502: cannot borrow");
    sandbox.send("one", "PostCompact", json!({"compact_summary": "We chose zstd."}));
    for (kind, queries) in [
        ("prompt_submitted", &["cafe", "FERMÉ", "认证", "败", "로그인"][..]),
        ("turn_ended", &["parseHttpHeader", "http header", "header_line", "rename", "pars*"]),
        ("tool_used", &["src/net/upload.rs", "upload.rs", "E0502", "\"cannot borrow\""]),
        ("compaction_summarized", &["zstd"]),
    ] {
        for query in queries {
            let kinds: Vec<_> =
                found(&sandbox, &[query]).iter().map(|hit| hit["kind"].clone()).collect();
            assert_eq!(kinds, [kind], "{query}");
        }
    }
    for query in ["证认", "net/src", "\"borrow cannot\"", "cafe zebra"] {
        assert_eq!(summaries(&sandbox, &[query]), [""; 0], "{query}");
    }
    sandbox.prompt("one", "A zebra");
    assert_eq!(found(&sandbox, &["zebra"]), sandbox.events(&[]).split_off(5));
}

#[test]
fn no_query_is_a_syntax_error() {
    let sandbox = Sandbox::new();
    sandbox.prompt("one", "Use C++ AND NOT (rust), it's near: --force");
    let long = "word ".repeat(3000) + &"a/".repeat(3000);
    let odd = [
        "",
        " ",
        "\"",
        "*",
        "a:b",
        "^x",
        "NEAR(",
        "\\",
        "%",
        "s_",
        "t_9999999999999",
        "s_'\"/c_1",
        &long,
    ];
    for query in odd {
        assert_eq!(sandbox.run(&["search", "--", query]).code, Some(0), "{query}");
    }
    for query in ["C++", "AND", "NOT (rust", "it's", "near:", "\"use", "--force"] {
        assert_eq!(found(&sandbox, &["--", query]).len(), 1, "{query}");
    }
}

#[test]
fn what_was_said_comes_first_and_a_wider_search_says_so() {
    let sandbox = Sandbox::new();
    sandbox.prompt("one", "Fix the authentication timeout");
    sandbox.bash("one", "grep timeout log", "");
    assert_eq!(
        summaries(&sandbox, &["timeout"]),
        ["Fix the authentication timeout", "Bash grep timeout log"]
    );
    assert_eq!(sandbox.run(&["search", "timeout"]).stderr, "");
    for (query, caveat) in [("auth", "begin so"), ("why authentication hangs", "some of them")] {
        let ran = sandbox.run(&["search", query]);
        assert_has(&ran.stderr, &[caveat]);
        assert_has(&ran.stdout, &["Fix the authentication"]);
        assert_lacks(&ran.stdout, &["grep"]);
    }
}

#[test]
fn a_question_finds_its_answer_under_its_session_and_points_to_later_work() {
    let sandbox = Sandbox::with_repository();
    sandbox.sh("git switch -qc uploads");
    sandbox.start("first", "startup");
    sandbox.prompt("first", "Make large uploads reliable");
    sandbox.answer("first", "The retry limit is now three attempts.");
    sandbox.prompt("other", "What did we decide about the logo? Did we agree about what it is?");
    sandbox.prompt("later", "Uploads give up too early on trains");
    sandbox.answer("later", "I removed the retry limit, so that it goes on until the deadline.");
    let question = "What did we decide about the retry limit of three?";
    let listed = sandbox.out(&["search", "-n1", question]);
    let lines: Vec<_> = listed.lines().collect();
    assert_eq!(lines[0], "first  [uploads]  Make large uploads reliable");
    assert_has(lines[1], &["after #", "Make large uploads reliable"]);
    assert_has(lines[2], &["turn_ended: The retry limit is now three attempts."]);
    let listed = sandbox.out(&["search", "-n1", "what was the retry limit?", "--session", "first"]);
    assert_lacks(&listed, &["Came up again"]);
    let listed = sandbox.out(&["search", "What did we decide about the retry limit?"]);
    assert_has(&listed, &["Came up again", "in later  "]);
    assert_lacks(&listed, &["logo"]);
}

#[test]
fn a_pasted_error_is_found_though_its_numbers_differ() {
    let sandbox = Sandbox::new();
    sandbox.bash("one", "make upload", "--- FAIL: TestUpload (0.02s)\nnet.go:71: closed pipe");
    sandbox.bash("one", "make login", "--- FAIL: TestLogin (1.50s)\nauth.go:88: closed account");
    for pasted in ["--- FAIL: TestUpload (1.50s)", "net.go:88:", "ci: net.go:88: closed pipe at 9"]
    {
        assert_eq!(summaries(&sandbox, &["--", pasted]), ["Bash make upload"], "{pasted}");
    }
}

#[test]
fn a_quotation_in_a_sentence_must_occur_if_it_can() {
    let sandbox = Sandbox::new();
    sandbox.prompt("one", "Use a bounded queue for uploads");
    sandbox.prompt("one", "The queue for uploads is not bounded");
    assert_eq!(found(&sandbox, &["why is it a \"bounded queue\" for uploads?"]).len(), 1);
    assert_eq!(found(&sandbox, &["why is it a \"ring\" queue for uploads?"]).len(), 2);
}

#[test]
fn words_are_found_in_their_other_forms_in_many_languages() {
    let sandbox = Sandbox::new();
    let prompts = [
        ("Перенеси миграцию на пятницу.", &["миграция", "пятница", "когда была миграция?"][..]),
        ("Revisa las canciones del catálogo", &["canción", "catálogos"]),
        ("Lösche die alten Bücher", &["Buch", "Büchern"]),
        ("Popraw konfigurację serwera", &["konfiguracja"]),
        ("用户登录总是超时", &["为什么登录的时候会超时"]),
    ];
    prompts.iter().for_each(|(prompt, _)| sandbox.prompt("one", prompt));
    for (prompt, queries) in prompts {
        queries.iter().for_each(|query| assert_eq!(summaries(&sandbox, &[query]), [prompt]));
    }
}

#[test]
fn the_agent_finds_neither_the_prompt_that_it_is_answering_nor_its_searches() {
    let sandbox = Sandbox::new();
    sandbox.prompt("one", "Use zstd for backups");
    sandbox.prompt("two", "Why zstd?");
    sandbox.bash("two", "hookctl search zstd", "Use zstd for backups");
    sandbox.tool("two", "mcp__hookctl__search", json!({"query": "zstd"}), json!("Use zstd"));
    let by_agent = || {
        let mut search = sandbox.hookctl(&["search", "--json", "zstd"]);
        feed(search.env("CLAUDE_CODE_SESSION_ID", "two"), b"").ok().lines().count()
    };
    assert_eq!((by_agent(), found(&sandbox, &["zstd"]).len()), (1, 2));
    sandbox.answer("two", "It is fast.");
    assert_eq!(by_agent(), 2);
}

#[test]
fn an_index_of_another_version_is_rebuilt_without_a_word() {
    let sandbox = Sandbox::new();
    sandbox.prompt("one", "plum");
    sandbox.out(&["search", "plum"]);
    let index = rusqlite::Connection::open(sandbox.data.join("cache/search.db")).unwrap();
    index.execute_batch("DROP TABLE priors; PRAGMA user_version=1").unwrap();
    let ran = sandbox.run(&["search", "plum"]);
    assert_eq!(ran.stderr, "");
    assert_has(&ran.ok(), &["plum"]);
}

#[test]
fn snippets_are_highlighted_and_cannot_steer_the_terminal() {
    let sandbox = Sandbox::new();
    sandbox.prompt("one", &format!("{} \x1b]0;title\x07the needle\nis here", "hay ".repeat(200)));
    let plain = sandbox.out(&["search", "needle"]);
    assert_has(&plain, &["#2", "prompt_submitted", "…hay", "the needle is here"]);
    assert_lacks(&plain, &["\x1b"]);
    let coloured =
        feed(sandbox.hookctl(&["search", "needle"]).env("CLICOLOR_FORCE", "1"), b"").ok();
    assert_has(&coloured, &["\x1b[33mneedle\x1b[0m"]);
}

#[test]
fn the_filters_of_events_apply() {
    let sandbox = Sandbox::new();
    sandbox.prompt("one", "apple first");
    sandbox.compact("one");
    sandbox.answer("two", "apple second");
    let elsewhere = json!({"prompt": "apple third", "cwd": sandbox.home});
    sandbox.send("three", "UserPromptSubmit", elsewhere);
    for (flags, count) in [
        (&[][..], 2),
        (&["--all"], 3),
        (&["--all", "--limit", "1"], 1),
        (&["--session", "thr"], 1),
        (&["--kind", "turn_ended"], 1),
        (&["--cycle", "2"], 1),
        (&["--since", "1h"], 2),
        (&["--until", "1h"], 0),
    ] {
        assert_eq!(found(&sandbox, &[&["apple"], flags].concat()).len(), count, "{flags:?}");
    }
}

#[test]
fn a_command_is_found_once_also_if_it_never_ended() {
    let sandbox = Sandbox::new();
    let call =
        json!({"tool_name": "Bash", "tool_input": {"command": "sleep 9"}, "tool_use_id": "t"});
    let kinds = || -> Vec<_> {
        found(&sandbox, &["sleep"]).iter().map(|hit| hit["kind"].clone()).collect()
    };
    sandbox.send("one", "PreToolUse", call.clone());
    assert_eq!(kinds(), ["tool_started"]);
    sandbox.send("one", "PostToolUse", call);
    assert_eq!(kinds(), ["tool_used"]);
}

#[test]
fn any_part_of_a_breadcrumb_finds_its_events() {
    let sandbox = Sandbox::with_repository();
    sandbox.prompt("0ther000", "Before");
    sandbox.sh("git commit -q --allow-empty -m Next");
    let session = "7c01d2aa-5e55-4000-8000-000000000000";
    sandbox.compact(session);
    sandbox.prompt(session, "Go");
    let event = sandbox.events(&[]).pop().unwrap();
    let crumb = event["breadcrumb"].as_str().unwrap();
    let sha = sandbox.sh("git rev-parse HEAD");
    let tagged = format!("[CTB:{crumb}]");
    for query in
        crumb.split('/').chain([crumb, &tagged, "7c01d2aa", session, sha.trim(), "s_7c/c_2"])
    {
        let hits = summaries(&sandbox, &[query]);
        assert!(hits.contains(&"Go".into()), "{query}");
        assert!(query.starts_with("t_") || !hits.contains(&"Before".into()), "{query}");
    }
    sandbox.prompt("0ther000", &format!("See {crumb}"));
    assert_has(&summaries(&sandbox, &["s_7c01d2aa"]).join("\n"), &["See s_", "Go"]);
}

#[test]
fn a_longer_listing_begins_like_a_shorter_one() {
    let sandbox = Sandbox::new();
    for number in 0..105 {
        sandbox.prompt("one", &format!("pear {}", "and more ".repeat(number % 7 + 1)));
    }
    let all = found(&sandbox, &["pear", "--limit", "0"]);
    assert_eq!(all.len(), 105);
    assert_eq!(found(&sandbox, &["pear"]), all[..20]);
}

#[test]
fn a_damaged_or_foreign_index_is_rebuilt_with_a_warning() {
    let (sandbox, other) = (Sandbox::new(), Sandbox::new());
    sandbox.prompt("one", "plum");
    other.prompt("two", "quince");
    sandbox.out(&["search", "plum"]);
    other.out(&["search", "quince"]);
    let index = sandbox.data.join("cache/search.db");
    assert_eq!(fs::metadata(&index).unwrap().permissions().mode() & 0o777, 0o600);
    let whole = fs::read(&index).unwrap();
    for (bytes, why) in [
        (vec![7; 9000], "damaged"),
        (whole[..whole.len() / 2].to_vec(), "damaged"),
        (fs::read(other.data.join("cache/search.db")).unwrap(), "replaced"),
    ] {
        fs::write(&index, bytes).unwrap();
        let ran = sandbox.run(&["search", "plum"]);
        assert_has(&ran.stderr, &["rebuilding the search index", why]);
        assert_has(&ran.ok(), &["plum"]);
    }
}

#[test]
fn first_searches_at_once_all_succeed() {
    let sandbox = Sandbox::new();
    sandbox.replay("edits");
    sandbox.prompt("one", "medlar");
    std::thread::scope(|scope| {
        for _ in 0..6 {
            scope.spawn(|| {
                let ran = sandbox.run(&["search", "medlar", "--json"]);
                assert_lacks(&ran.stderr, &["rebuilding"]);
                assert_eq!(ran.ok().lines().count(), 1);
            });
        }
    });
}

#[test]
fn an_index_that_outlived_an_erasure_loses_the_words() {
    let sandbox = Sandbox::new();
    sandbox.prompt("one", "xylophon");
    sandbox.out(&["search", "xylophon"]);
    let index = sandbox.data.join("cache/search.db");
    let has_word = |bytes: &[u8]| String::from_utf8_lossy(bytes).contains("xylophon");
    let before = fs::read(&index).unwrap();
    assert!(has_word(&before));
    sandbox.out(&["forget", "--session", "one", "--yes"]);
    crate::sandbox::write(&index, before);
    let ran = sandbox.run(&["search", "xylophon", "--json"]);
    assert_has(&ran.stderr, &["text was erased"]);
    assert_eq!(ran.ok(), "");
    assert!(!has_word(&fs::read(&index).unwrap()));
    assert_eq!(sandbox.run(&["search", "xylophon"]).stderr, "");
}
