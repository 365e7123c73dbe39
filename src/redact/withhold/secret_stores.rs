//! Commands whose job is to print a secret. What they print can have any shape, so none is kept.

use super::Rule;
use crate::command::shell;
use crate::event::Command;
use crate::redact::secrets::is_secret_name;
use crate::util::text;

/// A program, then words that follow it in this order, with any others between. `|` parts
/// alternatives, and `*` at the start or end of one stands for any text.
const PRINTERS: &[&str] = &[
    // Password managers and key rings.
    "op read|inject|signin",
    "op item|document get",
    "bw get|list|export|unlock|login",
    "bws secret",
    "rbw get|code",
    "lpass show|export",
    "dcli password|secret|note|read",
    "keeper get|find-password",
    "keepassxc-cli show|export",
    "gopass show|cat|otp|-o",
    "pass show|otp|generate",
    "security find-generic-password|find-internet-password|dump-keychain",
    "secret-tool lookup|search",
    "keyring get",
    "git credential* fill|get",
    "docker-credential-* get",
    // Secret stores and encrypted files.
    "vault|bao read|login|unwrap|print",
    "vault|bao kv get",
    "vault|bao token create|lookup",
    "vault|bao operator init",
    "doppler secrets",
    "infisical secrets|export",
    "chamber read|export|env",
    "credstash get|getall",
    "berglas access",
    "conjur variable get|value",
    "akeyless get-*",
    "sops -d|--decrypt|decrypt",
    "age|rage|gpg|gpg2 -d|--decrypt",
    "ansible-vault view|decrypt",
    "dotenvx get|keypair",
    "rails credentials:show|credentials:fetch|secret",
    "dotnet user-secrets list",
    "systemd-creds cat|decrypt",
    // Clouds and clusters.
    "aws secretsmanager get-*|batch-get-*",
    "aws ssm get-parameter*",
    "aws kms decrypt|generate-data-key",
    "aws sts assume-role*|get-session-token|get-federation-token",
    "aws configure get|export-credentials",
    "aws get-login*|get-token|get-authorization-token|get-role-credentials|create-access-key|generate-db-auth-token",
    "aws-vault export",
    "gcloud secrets access",
    "gcloud print-access-token|print-identity-token|get-key-string",
    "az keyvault secret show|download|set",
    "az get-access-token|create-for-rbac|list-keys|show-connection-string|list-publishing-*",
    "az keys|credential|appsettings list|show|reset|renew",
    "oci secrets secret-bundle",
    "kubectl|oc|k get secret* -o*|--output*|--template*",
    "kubectl|oc|k -o*|--output* get secret*",
    "kubectl|oc|k get -o*|--output* secret*",
    "kubectl|oc|k view-secret|extract",
    "kubectl|oc|k create token",
    "kubectl|oc|k config view --raw|--flatten",
    "oc whoami -t|--show-token",
    "argocd initial-password|generate-token",
    "terraform|tofu|terragrunt output -raw|-json|--raw|--json",
    "pulumi --show-secrets",
    "pulumi config get",
    "heroku config|config:get|auth:token|pg:credentials*",
    "netlify env:get|env:list",
    "railway variables",
    "firebase *secrets:access",
    "gh|glab|fly|flyctl auth token|--show-token|-t",
    "cat /run/secrets/*|/var/run/secrets/*",
];
/// Programs whose arguments are text about other commands.
const QUOTERS: [&str; 5] = ["git", "gh", "grep", "rg", "echo"];
/// Longer text is a document, not a command line.
const MAX_LINE_BYTES: usize = 64 * 1024;

pub struct SecretStores;

impl Rule for SecretStores {
    fn is_about(&self, line: &str) -> bool {
        let line = text::head(line, MAX_LINE_BYTES);
        // The parser leaves a substitution inside its word, so each is read as a line of its own.
        let substituted =
            line.split("$(").skip(1).map(|rest| rest.split(')').next().unwrap_or(rest));
        [line].into_iter().chain(substituted).flat_map(shell::simple_commands).any(|it| prints(&it))
    }

    /// An MCP tool such as `get_secret_value`.
    fn is_about_tool(&self, tool: &str) -> bool {
        let name = tool.rsplit("__").next().unwrap_or(tool).to_ascii_lowercase();
        let has = |words: &[&str]| words.iter().any(|word| name.contains(word));
        has(&["get", "read", "reveal", "access"]) && has(&["secret", "password", "credential"])
    }

    fn trim_command(&self, _: &mut Command) {}
}

fn prints(command: &[String]) -> bool {
    let program = command.first().map_or("", String::as_str);
    // Splitting the words again finds a printer inside `sh -c` and `ssh`.
    let words: Vec<_> = command
        .iter()
        .filter(|word| !(QUOTERS.contains(&program) && word.contains(' ')))
        .flat_map(|word| word.split(|c: char| c.is_whitespace() || "()`'\";|&".contains(c)))
        .collect();
    prints_by_name(program, command) || PRINTERS.iter().any(|printer| matches(printer, &words))
}

fn matches(printer: &str, words: &[&str]) -> bool {
    let mut wanted = printer.split_ascii_whitespace();
    let mut words = words.iter();
    let program = wanted.next().unwrap_or_default();
    words.any(|word| is_one_of(program, word.rsplit('/').next().unwrap_or(word)))
        && wanted.all(|choices| words.any(|word| is_one_of(choices, word)))
}

fn is_one_of(choices: &str, word: &str) -> bool {
    choices.split('|').any(|choice| match (choice.strip_prefix('*'), choice.strip_suffix('*')) {
        (Some(end), _) => word.ends_with(end),
        (None, Some(start)) => word.starts_with(start),
        (None, None) => word == choice,
    })
}

/// `printenv API_KEY`, `echo $DB_PASSWORD`, or `pass` with only an entry's name.
fn prints_by_name(program: &str, words: &[String]) -> bool {
    let names_secret = |text: &str| {
        let mut names =
            text.trim_start_matches('{').split(|c: char| !c.is_alphanumeric() && c != '_');
        names.next().is_some_and(is_secret_name)
    };
    match program {
        "pass" | "gopass" => words.len() == 2 && words[1] != "ls",
        "printenv" => words.iter().any(|word| names_secret(word)),
        "echo" | "printf" => words.iter().any(|word| word.split('$').skip(1).any(names_secret)),
        _ => false,
    }
}
