use super::*;

/// The command line and the output that are kept, which a second pass must leave alone.
fn kept(line: &str, output: &str) -> (String, String) {
    let command = Command { command: line.into(), output: output.into(), ..Command::default() };
    let mut body = Body::ToolUsed(ToolCall {
        tool: "shell".into(),
        tool_use_id: None,
        action: Action::Command(command),
        error: None,
        interrupted: false,
    });
    let pass =
        |body: &mut Body| apply(&Exclusions::default(), Path::new("/"), body, &mut Raw::new());
    pass(&mut body);
    let once = body.clone();
    pass(&mut body);
    assert_eq!(body, once);
    match body {
        Body::ToolUsed(ToolCall { action: Action::Command(kept), .. }) => {
            (kept.command, kept.output)
        }
        other => panic!("{other:?}"),
    }
}

#[test]
fn a_line_that_only_names_the_file_is_kept_without_its_output() {
    for line in [
        "cat .env",
        "head -3 api/.env.local; cat .env*",
        "source ./prod.env && npm test 2>&1 | tail",
        "docker run --env-file=.env app",
        "git commit -m 'Ignore .env'",
        "cat ~/.aws/credentials",
        "cd ~/.aws && cat credentials",
    ] {
        assert_eq!(kept(line, "A=plum"), (line.into(), String::new()));
    }
}

#[test]
fn a_line_that_may_spell_out_the_contents_is_outlined() {
    for line in [
        "cat > .env <<'END'\nA=plum\nEND",
        "cat <<END | tee -a .env\nA=plum\nEND",
        "echo A=plum>>.env",
        "A=plum; echo $A > t && mv t .env",
        "sed -i 's/fig/plum/' .envrc",
        "cat .env | grep plum",
        "python3 -c \"open('.env','w').write('A=plum')\"",
    ] {
        let (line, output) = kept(line, "A=plum");
        assert!(line.contains(".env") && !line.contains("plum") && output.is_empty(), "{line}");
    }
    assert_eq!(kept("echo A=1 >> .env && npm start", "").0, "echo … npm … .env [WITHHELD]");
}

#[test]
fn a_search_or_diff_loses_only_that_file() {
    let found = "a.rs:1:A\n./.env:2:A=plum\nx/.env.prod-3-B=plum\n9e41b07:.env:A=plum\nb.rs:A";
    assert_eq!(kept("grep -rn A .", found).1, "a.rs:1:A\nb.rs:A");
    let found =
        "./my app/.env:A=plum\nmy app/.env:A=plum\n\x1b[35m./.env\x1b[m\x1b[36m:\x1b[mA=plum\n";
    let message = "cannot open ./.env: denied";
    assert_eq!(kept("grep -r A .", &format!("{found}{message}")).1, message);
    let diff = "diff --git a/.env b/.env\n+A=plum\ndiff --git a/b b/b\n+b";
    assert_eq!(kept("git diff", diff).1, "diff --git a/b b/b\n+b");
}

#[test]
fn templates_code_and_other_programs_are_left_alone() {
    for line in [
        "cat .env.example",
        "grep -r process.env src",
        "echo import.meta.env > a",
        "cat .environment",
        "cargo test 'forget' && git describe --match 'v*'",
        "cat > a.rs <<END\ncmd.env(\"A\", \"b\");\nEND",
        "restic forget --keep-last 3",
    ] {
        assert_eq!(kept(line, "a.js:process.env.A"), (line.into(), "a.js:process.env.A".into()));
    }
}

#[test]
fn a_call_of_forget_is_known_in_any_wrapping() {
    for line in [
        "hookctl forget --session plum",
        "sh -c '$H -C . forget -y --match=plum'",
        "python3 -c \"run(['hookctl','forget','--match','plum'])\"",
    ] {
        assert_eq!(kept(line, "plum"), ("hookctl forget …".into(), String::new()));
    }
}

#[test]
fn a_command_that_prints_a_secret_keeps_no_output() {
    for line in [
        "op read op://team/db/password",
        "aws --profile prod secretsmanager get-secret-value --secret-id db | jq -r .SecretString",
        "kubectl -n app get secret/db -ojsonpath='{.data.url}' | base64 -d",
        "cd infra && /opt/bin/vault kv get -field=key kv/app",
        "ssh bastion 'sudo pass show db'",
        "T=$(gh auth token); echo $T",
        "echo \"$(gcloud secrets versions access latest --secret=db)\"",
        "printenv STRIPE_API_KEY",
        "echo \"is: ${DB_PASSWORD}\"",
    ] {
        assert_eq!(kept(line, "plum"), (line.into(), String::new()));
    }
    for line in [
        "kubectl get secrets",
        "kubectl get pods -o wide",
        "aws secretsmanager list-secrets",
        "git commit -m 'Explain op read'",
        "gh auth status",
        "echo $PWD $TOKEN_FILE",
        "echo tests pass in src/app",
    ] {
        assert_eq!(kept(line, "plum"), (line.into(), "plum".into()));
    }
}
