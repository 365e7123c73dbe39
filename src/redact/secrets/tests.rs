use std::collections::BTreeMap;
use std::io::Write;
use std::path::{Path, PathBuf};

use proptest::prelude::*;
use proptest::test_runner::{Config, RngSeed};
use serde_json::Value;

use super::*;

/// More ways to give a secret, written as the table's examples are.
const SECRETS: &[&str] = &[
    "export API_KEY='«{12}»' && PGPASSWORD=«postgres» psql",
    "JWT_SECRET=«my-super-secret»\nSECRET_KEY_BASE=«{64}»\nSTRIPE_KEY=«{32}»",
    "db:\n  password: «swordfish»\n  POSTGRES_PASSWORD: «Tr0ub4dor&3»\n",
    "- name: DB_PASSWORD\n  value: «{9}»",
    "passphrase = \"«correct horse battery staple»\"",
    r#"{\"password\":\"«{9}»\",\"user\":\"a\"} {"password": "«a\"b1c»"}"#,
    "const PASSWORD: &str = \"«{9}»\"; config['api_key'] = '«{12}»'; :secret => \"«{12}»\"",
    "connect(user=\"app\", password=\"«swordfish»\") setPassword(\"«{9}»\")",
    "<password>«{9}»</password> **Password:** «{9}»",
    "/cb?access_token=«{12}»&state=1 //registry/:_authToken=«{36}»",
    "api_key: «0123abcd-0123-4abc-8def-0123456789ab»",
    "AccountKey=«{40}+{40}==»;EndpointSuffix=core",
    "ENV DB_PASSWORD «swordfish»\n${DB_PASSWORD:-«{9}»}",
    "tool --token=«{12}» --api-key «{12}» [\"--password\", \"«{9}»\"]",
    "smtp://jo.doe:«{9}/{12}»@mail.host amqp://app:«7/{20}»@queue/jobs",
    "docker login -u me -p «{9}» registry",
    "curl host \\\n  -u me:«{9}» -H \"Authorization: Bearer «{12}»\"",
    "{\"Authorization\": \"token «{12}»\"}\nSet-Cookie: «sid={20}; HttpOnly»\nVary: *",
    "The password is «swordfish». My password for the staging db is «{9}» by the way",
    "log in with password «{9}», then change the password to \"«{9}»\"",
    "the api key is «{12}» and the token is «{30}»",
    "my password is «Sunshine» for now",
    "the password is «swordfish» and the user is admin; the root password is «letmein» btw",
    "the password for the vault is «opensesame» if you need it, my password is «hunter» (old one)",
    "API key: «0123abcd01234abc8def0123456789ab»\nSecret key: «{9}»",
    "DB_PASSWORD_QA=«{9}» API_KEY_V2=«{40}» TOKEN_GITHUB=«{40}» DBPASS=«{9}» --secret-string «{9}»",
    "Authorization: SSWS «{40}»\nDB_PASSWORD=«QWERTYUIOP»",
    "DB_PASSWORD=\"«({9}»\" DB_PASSWORD=\"«/{9}!»\"\npassword: «Xk9({9}»\npassword = \"\"\"«{9}»\"\"\"",
    "define('DB_PASSWORD', '«hunter22»'); <add key=\"Password\" value=\"«{9}»\"/>",
    "{\"name\":\"password\",\"value\":\"«{9}»\"}\n| password | «{9}» |",
    "Here's the password:\n«{9}»\nThe password has been reset to «{9}». Use «{9}» as the password",
    "the passphrase is «Purple monkey dishwasher». The password is «correct horse battery staple» ok",
    "password: «purple monkey dish washer»",
    "my password's «{9}». Password - «{9}». I changed the password from old to «{9}».",
    "The password for the admin user on the staging database is «{9}». The passwords are «{9}» and",
    "the password is «Xk9:{9}», the password is «Größe{9}»; here's my token\n«{40}»",
    "API_KEYS=«{40}» env.JWT_SECRET || \"«{24}»\"\nDB_PASSWORD\t«{9}»\npassword: >-\n  «{9}»",
    "x-rapidapi-key: «0123abcd01234abc8def0123456789ab» Authorization: DeepL-Auth-Key «{20}:fx»",
    "SECRET_KEY = '«super_secret_key»'",
    "| Tool | User | Password |\n|---|---|---|\n| wiki | jo | «{9}» |\n| mail | al | `«swordfish»` |\n| ci | - | none |",
    " name | password\n------+------\n jo   | «{9}»\n(1 row)",
    "host,user,password\r\ndb,jo,«{9}»\r\nmq,al,«{9}»\r\n",
    "Dienst\tPasswort\nwiki\t«{9}»",
    "NAME   API KEY   AGE\nci     «{24}»   3d",
    "«glpat-qwhzkxvbnmtrpldsfgjc» «xoxb-QwhZkxvBnm-TrpLdsFgjc» «sk_live_qwhzkxvbnmtrpldsfgjc»",
    "machine host login me password «{9}»",
    "ALTER ROLE app WITH PASSWORD '«{9}»';",
    "a\\n«ghp_{36}» \x1b[31m«ghp_{36}»\x1b[0m x%3D«ghp_{36}»",
    "\"-----BEGIN PRIVATE\x20KEY-----\\n«{64}\\n{64}\\n{5}»",
    "1→-----BEGIN EC PRIVATE\x20KEY-----\n2→«{64}\n3→{8}»\n",
];

const ORDINARY: &str = r##"
commit 3f786850e387550fdab836ed7e6dc881de23001b, id 123e4567-e89b-12d3-a456-426614174000
{"key": "123e4567-e89b-12d3-a456-426614174000", "cache_key": "d41d8cd98f00b204e9800998ecf8427e"}
token = get_token()
fn new(password: &[u8]) { if current_token == "rbracket" {} } // The password is Base64 encoded
pub eq_token: Token![=], Token: "#d0d0d0", socks5://<user>:<password>@host:port
arn:aws:secretsmanager:*:*:secret:events!connection/*
let token = self.tokens.next()?; const apiKey = process.env.API_KEY;
password: string
password: Option<String>,
password = request.form["password"]
connect(password=password, token=token, api_key=settings.API_KEY)
max_tokens: 1000, "input_tokens": 123456789012, token_type: "bearer"
{ password: hashedPassword, token: "identifier", key: "user-name" }
API_KEY=your-api-key-here TOKEN=$GITHUB_TOKEN PASSWORD=<password> SECRET=${SECRET} PASSWORD=****
token: ${{ secrets.GITHUB_TOKEN }}
API_KEY_ENV = "OPENAI_API_KEY"; ACCESS_TOKEN = "access_token"; PASSWORD_FILE=/run/secrets/db
PWD=/home/dev/project OLDPWD=/tmp
the password is wrong. The password is required, and the token is expired.
The password is stored in the vault; the password is at least 8 characters.
the password is part of the URL, the password is never in the log, the password is always in memory
the password is missing and the password is wrong for this user; the password is sent with each call
the password is left in place if the password is held by the agent or the password is built on start
the password is wrong and the user is admin. The password is passed via environment variables
fields = ("password", "password2", "address2"); PASSWORD_MIN_LENGTH=12chars8 bypass=Enabled2024
API_KEY_ID=9f8e7d6c5b4a39281706f5e4d3c2b1a0 PASSWORD=REQUIRED PASSWORD=DEFAULT_PASSWORD
echo "$TOKEN" | docker login --password-stdin; sqlplus / as sysdba; | password | string |
password = hashV2(Input1) // use argon2id as the password hash; gh pr create --body Fixes1
CodeGen/ExpandPass.cpp#L811, a two-pass memchr2+SWAR loop, TYPE_PASS = 0x100, const A_TOKEN: _ty_17_b = 1;
username, password = credentials
if pw < 0: pw = -pw
Always use Argon2i-v13 as the password hashing scheme. 1Password is our password manager.
If the password is correct redirect user home. The password is optional except admin users.
- password: show strength meter widget
The password is sent to OAuth2Provider. password_encryption = scram-sha-256
DEBUG=pw:api npx playwright test; npm run pw:test; rect(pw=1920, ph=1080)
grep ldap -w config.yml; rg sqlcmd -P 'foo.*bar'; sqlplus scripts/setup.sql
passwords are hashed, the password's length is 12, set requirepass in redis.conf; ssh-keygen -N '' -f id
password: "Password is required", input("Password: ") + name
Authorization: Bearer $TOKEN, `Bearer ${token}`, Bearer authentication
https://example.com:8080/a@b ssh://git@host:22/repo postgres://user:${PASS}@db
http://localhost:3000/users/JaneDoe42@example.com git://example.com:Org/OAuth2Provider@v1
mkdir -p src; mysql -u root -p app; docker run -u 1000:1000 -p 80:80 image; git push -u origin a:b
use the --password flag, or --token <TOKEN>
task-management-system-overview-2024 sk-learn-pipeline-example-v2 npm_config_update_notifier_interval
sk-ant-REDACTED
--- PASS: TestUpload2 (0.00s) # pass 12
--- PASS: TestS3_V2IdIsOk4K8s (1.20s) PASS: TestOAuth2LoginWithPKCE_S256Challenge
the login page is in src/v2beta1, and login with OAuth2 / OpenID; login failed: app/Login2Form.tsx:12
Das Passwort wird mit argon2id gehasht. La contraseña debe tener 12 caracteres. contraseña_hash = sha256sum
src/auth/token.rs:12: use auth::token::Token2;
if line == "-----BEGIN CERTIFICATE-----" { cookie = read_cookie(name); }
"##;

/// The example as it would be met, and as it should be left.
fn build(example: &str, seed: &mut u64) -> (String, String) {
    let mut marked = String::new();
    for (index, part) in example.split('{').enumerate() {
        let (digits, rest) = span(part, |c| c.is_ascii_digit());
        let (Ok(length), Some((case, rest))) = (digits.parse::<usize>(), rest.split_once('}'))
        else {
            marked.extend([if index == 0 { "" } else { "{" }, part]);
            continue;
        };
        for at in 0..length {
            *seed = seed.wrapping_mul(6364136223846793005).wrapping_add(1);
            let (first, count) = [(b'A', 26), (b'0', 10), (b'a', 26)][at % (3 - case.len())];
            marked.push(char::from(first + (*seed >> 56) as u8 % count));
        }
        marked.push_str(rest);
    }
    let parts = marked.split(['«', '»']).enumerate();
    let masked = parts.map(|(index, part)| if index % 2 == 0 { part } else { MASK }).collect();
    (marked.replace(['«', '»'], ""), masked)
}

fn examples() -> impl Iterator<Item = &'static str> {
    PATTERNS.iter().map(|pattern| pattern.example).chain(SECRETS.iter().copied())
}

#[test]
fn every_example_is_masked_and_nothing_around_it() {
    let mut seed = 1;
    let built = examples().map(|example| build(example, &mut seed));
    let wrong: Vec<_> = built
        .map(|(text, masked)| (scrub(&text).into_owned(), masked))
        .filter(|(scrubbed, masked)| scrubbed != masked)
        .collect();
    assert!(wrong.is_empty(), "{wrong:#?}");
    for pattern in PATTERNS {
        let (text, _) = build(pattern.example, &mut seed);
        assert!(text.to_lowercase().contains(&pattern.literal.to_lowercase()), "{text}");
    }
}

#[test]
fn ordinary_text_stays() {
    let changed: Vec<_> = ORDINARY.lines().map(scrub).filter(|line| line.contains(MASK)).collect();
    assert!(changed.is_empty(), "{changed:#?}");
}

#[test]
fn a_table_without_secrets_stays() {
    for table in [
        "| Provider | Password | Token |\n|---|---|---|\n| local | supported | optional |",
        "| Suite | Pass | Fail |\n|---|---|---|\n| unit | 12034 | 0 |",
        "| User | Password |\n|---|---|\n| jo | <password> |\n\n| jo | Chapter12 |",
        "user, password,\nfirst1, second2,",
    ] {
        assert_eq!(scrub(table), table);
    }
}

#[test]
fn an_answer_is_judged_by_what_was_asked() {
    for (label, text) in [
        ("Password field", "swordfish"),
        ("DB_PASSWORD", "hunter2"),
        ("What is the database password?", "Tr0ub4dor99"),
        ("API key", "abc123def456"),
    ] {
        assert!(answers(label, text), "{label}");
    }
    for (label, text) in [
        ("Which password hashing scheme?", "Argon2i-v13"),
        ("Fix password page", "Button overlaps footer"),
        ("Username", "Tr0ub4dor99"),
        ("Password hint", "swordfish"),
        ("How should we hash the password?", "bcrypt"),
        ("Where does the token go?", "header"),
    ] {
        assert!(!answers(label, text) && !is_secret_field(label, text), "{label}");
    }
}

#[test]
fn fields_are_judged_by_name_and_value() {
    for (name, value) in [("password", "swordfish"), ("X-Api-Key", "abc123def"), ("Cookie", "a=b1")]
    {
        assert!(is_secret_field(name, value), "{name}");
    }
    for (name, value) in [("password", ""), ("password", MASK), ("key", "Enter"), ("id", "a1b2c3")]
    {
        assert!(!is_secret_field(name, value), "{name}");
    }
}

/// A rule that rereads the rest of the text would keep this running for hours.
#[test]
fn repeated_literals_are_no_trap() {
    for unit in ["sk-", "eyJa-", "key", "key=", "token=f(", "://a:", " -u", "bearer ", "?sig=1"] {
        let text = unit.repeat(60_000 / unit.len());
        assert!(scrub(&text).len() <= text.len() * 3);
    }
}

fn fragments() -> impl Strategy<Value = String> {
    let mut seed = 2;
    let texts: Vec<String> = examples().map(|example| build(example, &mut seed).0).collect();
    let piece =
        (prop::sample::select(texts), 0..40_usize, 0..200_usize).prop_map(|(text, skip, take)| {
            text.chars().skip(skip.saturating_sub(20)).take(take).collect()
        });
    prop::collection::vec(prop_oneof![4 => piece, 1 => "[ \n\"'\\\\=:é語🙂]{1,3}"], 0..8)
        .prop_map(|pieces| pieces.concat())
}

proptest! {
    #![proptest_config(Config { cases: 2000, rng_seed: RngSeed::Fixed(5), failure_persistence: None, ..Config::default() })]

    #[test]
    fn scrubbing_twice_changes_nothing_more(text in fragments()) {
        let once = scrub(&text);
        prop_assert_eq!(&scrub(&once), &once);
    }
}

/// Lists what would be masked in a folder of transcripts, for a person to judge:
/// `TRANSCRIPTS=DIR cargo test --lib list_hits -- --ignored`
#[test]
#[ignore = "a report on your own data"]
fn list_hits() {
    fn visit(name: &str, value: &Value, hits: &mut BTreeMap<String, (usize, String)>) {
        match value {
            Value::Array(items) => items.iter().for_each(|item| visit(name, item, hits)),
            Value::Object(fields) => {
                fields.iter().for_each(|(name, field)| visit(name, field, hits))
            }
            Value::String(text) if is_secret_field(name, text) => {
                hits.entry(text.clone()).or_insert((0, format!("field {name}: "))).0 += 1;
            }
            Value::String(text) => {
                [find(text), columns::find(text)].concat().into_iter().for_each(|at| {
                    let before = tail(&text[..at.start], 50).to_owned();
                    hits.entry(text[at].to_owned()).or_insert((0, before)).0 += 1;
                })
            }
            _ => {}
        }
    }
    fn files(path: &Path) -> Vec<PathBuf> {
        let Ok(entries) = path.read_dir() else { return vec![path.to_owned()] };
        entries.flat_map(|entry| files(&entry.unwrap().path())).collect()
    }
    let mut hits = BTreeMap::new();
    for file in files(Path::new(&std::env::var_os("TRANSCRIPTS").expect("set TRANSCRIPTS"))) {
        let text = std::fs::read_to_string(file).unwrap_or_default();
        for line in text.lines().filter_map(|line| serde_json::from_str(line).ok()) {
            visit("", &line, &mut hits);
        }
    }
    let mut out = std::io::stdout();
    for (secret, (count, before)) in &hits {
        writeln!(out, "{count:4} {before:?} «{}»", head(secret, 60).escape_debug()).unwrap();
    }
    writeln!(out, "{} distinct values", hits.len()).unwrap();
}

#[test]
fn every_password_of_one_command_is_masked() {
    let line = format!("mysql{}", " -phunter2".repeat(12));
    assert_eq!(scrub(&line), line.replace("hunter2", MASK));
}
