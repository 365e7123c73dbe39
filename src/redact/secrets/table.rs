//! Every pattern, beside an example that the tests run.
//!
//! In an example «» surround the secret, and `{N}` stands for N random letters and digits (`{NU}`:
//! no lower case), so that this file holds nothing for a secret scanner to find.

use super::{Hit, MASK, commands, languages, login, named, shapes, speech};

/// A literal to search for, and the rule that finds the secret around it.
pub struct Pattern {
    /// At least three bytes.
    pub literal: &'static str,
    rule: Rule,
    #[cfg(test)]
    pub example: &'static str,
}

type SecretFinder = for<'a> fn(Hit<'a>) -> Option<&'a str>;

enum Rule {
    /// A provider's prefix, then at least this many random characters.
    Token(usize),
    Exact(SecretFinder),
    AnyCase(SecretFinder),
    /// Another language's word for "password". A first letter outside ASCII is left off if it has
    /// a capital.
    Noun,
}

impl Pattern {
    pub const fn any_case(&self) -> bool {
        matches!(self.rule, Rule::AnyCase(_) | Rule::Noun)
    }

    /// The secret that this pattern finds, if its literal is at `start`.
    pub fn secret_at<'a>(&self, text: &'a str, start: usize) -> Option<&'a str> {
        let hit = Hit { text, start, end: start + self.literal.len() };
        let found = text.get(start..hit.end)?;
        if found != self.literal && !(self.any_case() && found.eq_ignore_ascii_case(self.literal)) {
            return None;
        }
        let secret = match self.rule {
            Rule::Token(length) => shapes::token(hit, length),
            Rule::Exact(find) | Rule::AnyCase(find) => find(hit),
            Rule::Noun => languages::after_noun(hit),
        };
        secret.filter(|secret| !secret.is_empty() && *secret != MASK)
    }
}

/// The other languages' words for "password".
pub fn nouns() -> impl Iterator<Item = &'static str> {
    PATTERNS.iter().filter(|it| matches!(it.rule, Rule::Noun)).map(|it| it.literal)
}

macro_rules! patterns {
    ($($literal:literal, $kind:ident$(($rule:expr))?, $example:literal;)*) => {
        &[$(Pattern { literal: $literal, rule: Rule::$kind$(($rule))?, #[cfg(test)] example: $example }),*]
    };
}

pub const PATTERNS: &[Pattern] = patterns! {
    "sk-", Token(20), "Anthropic «sk-ant-api03-{40}_{20}-{30}», OpenAI «sk-proj-{48}» «sk-{48}»";
    "AKIA", Exact(shapes::aws_key_id), "AWS «AKIA{16U}»";
    "ASIA", Exact(shapes::aws_key_id), "AWS session «ASIA{16U}»";
    "ABSK", Token(60), "Bedrock «ABSK{110}»";
    "AIza", Token(30), "Google «AIza{35}»";
    "ya29.", Token(20), "Google OAuth «ya29.{60}»";
    "1//0", Token(30), "Google refresh «1//0{60}»";
    "GOCSPX-", Token(20), "Google client «GOCSPX-{28}»";
    "ghp_", Token(20), "GitHub «ghp_{36}»";
    "gho_", Token(20), "GitHub OAuth «gho_{36}»";
    "ghu_", Token(20), "GitHub user «ghu_{36}»";
    "ghs_", Token(20), "GitHub app «ghs_{36}»";
    "ghr_", Token(20), "GitHub refresh «ghr_{36}»";
    "github_pat_", Token(20), "GitHub «github_pat_{22}_{59}»";
    "glpat-", Token(18), "GitLab «glpat-{20}» «glpat-{30}.01.{9}»";
    "glptt-", Token(18), "GitLab trigger «glptt-{40}»";
    "glrt-", Token(18), "GitLab runner «glrt-{20}»";
    "gldt-", Token(18), "GitLab deploy «gldt-{20}»";
    "ATATT", Token(30), "Atlassian «ATATT{80}={8U}»";
    "ATBB", Token(24), "Bitbucket «ATBB{32}»";
    "xox", Token(20), "Slack «xoxb-1234567890-1234567890-{24}»";
    "xapp-", Token(20), "Slack app «xapp-1-{11U}-{40}»";
    "hooks.slack.com/", Exact(shapes::webhook), "https://hooks.slack.com/«services/T{8U}/B{8U}/{24}»";
    "/api/webhooks/", Exact(shapes::webhook), "https://discord.com/api/webhooks/«12345678/{68}»";
    ":AA", Exact(shapes::telegram), "Telegram /bot123456789:«AA{33}»/getMe";
    "sk_", Token(20), "Stripe «sk_live_{24}» «sk_test_{24}», ElevenLabs «sk_{48}»";
    "rk_live_", Token(16), "Stripe restricted «rk_live_{24}»";
    "rk_test_", Token(16), "Stripe restricted «rk_test_{24}»";
    "whsec_", Token(20), "Stripe webhook «whsec_{32}»";
    "sq0", Token(24), "Square «sq0atp-{22}»";
    "shpat_", Token(30), "Shopify «shpat_{32}»";
    "shpss_", Token(30), "Shopify shared «shpss_{32}»";
    "SG.", Token(40), "SendGrid «SG.{22}.{43}»";
    "xkeysib-", Token(40), "Brevo «xkeysib-{64}-{16}»";
    "npm_", Token(30), "npm «npm_{36}»";
    "pypi-", Token(50), "PyPI «pypi-{90}»";
    "rubygems_", Token(40), "RubyGems «rubygems_{48}»";
    "dckr_pat_", Token(20), "Docker «dckr_pat_{27}»";
    "hf_", Token(30), "Hugging Face «hf_{34}»";
    "gsk_", Token(40), "Groq «gsk_{52}»";
    "xai-", Token(40), "xAI «xai-{80}»";
    "pplx-", Token(40), "Perplexity «pplx-{48}»";
    "r8_", Token(30), "Replicate «r8_{37}»";
    "nvapi-", Token(40), "NVIDIA «nvapi-{64}»";
    "tvly-", Token(24), "Tavily «tvly-{32}»";
    "lsv2_", Token(30), "LangSmith «lsv2_pt_{32}_{10}»";
    "pcsk_", Token(40), "Pinecone «pcsk_{6}_{60}»";
    "dop_v1_", Token(40), "DigitalOcean «dop_v1_{64}»";
    "dapi", Token(32), "Databricks «dapi{32}»";
    "hvs.", Token(24), "Vault «hvs.{90}»";
    "atlasv1.", Token(40), "Terraform abc.«atlasv1.{67}»";
    "dp.st.", Token(30), "Doppler «dp.st.dev.{43}»";
    "dp.pt.", Token(30), "Doppler personal «dp.pt.{43}»";
    "ops_", Token(100), "1Password «ops_{200}»";
    "pul-", Token(40), "Pulumi «pul-{40}»";
    "nfp_", Token(30), "Netlify «nfp_{36}»";
    "fm2_", Token(40), "Fly «fm2_{100}»";
    "HRKU-", Token(30), "Heroku «HRKU-{60}»";
    "sbp_", Token(30), "Supabase «sbp_{40}»";
    "sb_secret_", Token(20), "Supabase «sb_secret_{31}»";
    "pscale_", Token(30), "PlanetScale «pscale_tkn_{43}»";
    "tskey-", Token(24), "Tailscale «tskey-auth-{12}-{32}»";
    "sntry", Token(40), "Sentry «sntryu_{64}»";
    "glsa_", Token(30), "Grafana «glsa_{32}_{8}»";
    "NRAK-", Token(24), "New Relic «NRAK-{27U}»";
    "lin_api_", Token(30), "Linear «lin_api_{40}»";
    "ntn_", Token(30), "Notion «ntn_{46}»";
    "figd_", Token(30), "Figma «figd_{40}»";
    "PMAK-", Token(40), "Postman «PMAK-{24}-{34}»";
    "AGE-SECRET-KEY-", Token(40), "age «AGE-SECRET-KEY-1{58U}»";
    "eyJ", Exact(shapes::jwt), "a JWT «eyJ{30}.eyJ{50}.{43}», cut off «eyJ{30}.eyJ{20}»";
    "-----BEGIN ", Exact(shapes::key_after), "-----BEGIN RSA PRIVATE\x20KEY-----\n«{64}\n{64}\n{6}==»\n-----END";
    "-----END ", Exact(shapes::key_before), "«{64}\n{64}\n{6}==»\n-----END OPENSSH PRIVATE\x20KEY-----";
    "Private-Lines:", Exact(shapes::key_body), "PuTTY Private-Lines: 2\n«{64}\n{64}»";
    "://", Exact(shapes::url), "postgres://app:«p@{6}»@db/app redis://:«{9}»@cache https://«{40}»@host/r.git";
    "sig", AnyCase(shapes::signed_url), "/blob?sv=1&sig=«{40}%3D»&se=2 /o?X-Amz-Signature=«{64}»";
    "bearer ", AnyCase(shapes::bearer), "send Bearer «{30}» with it";
    "cookie", AnyCase(named::cookie), "curl -H 'Cookie: «theme=dark; sid={20}»' host";
    "auth", AnyCase(named::secret), "Authorization: Basic «{18}==»\n{\"auth\": \"«{40}»\"}";
    "pass", AnyCase(named::secret), "DB_PASSWORD=«swordfish» login --password «{9}»; the password is «{9}».";
    "pwd", AnyCase(named::secret), "Server=db;Uid=sa;Pwd=«{9}»;Database=app";
    "_pw", AnyCase(named::secret), "ADMIN_PW=«{9}»";
    " pw ", AnyCase(named::abbreviated), "the pw is «{9}»";
    "_PAT", Exact(named::secret), "AZURE_DEVOPS_PAT=«{52}»";
    "pw:", AnyCase(named::abbreviated), "user: admin, pw: «{9}»";
    "pw=", AnyCase(named::abbreviated), "login?pw=«{9}»";
    "secret", AnyCase(named::secret), "client_secret = \"«{24}»\"";
    "token", AnyCase(named::secret), "{\"refreshToken\": \"«{24}»\"}";
    "key", AnyCase(named::secret), "X-Api-Key: «{24}»\naws_secret_access_key = «{20}/{19}»";
    "credential", AnyCase(named::secret), "credentials: «{24}»";
    "identified by ", AnyCase(speech::quoted), "CREATE USER app IDENTIFIED BY '«{9}»';";
    "passwort", Noun, "Das Passwort ist «{9}». Das Passwort für die Datenbank lautet «{9}», danke";
    "kennwort", Noun, "Mein Kennwort dort: «{9}»";
    "mot de passe", Noun, "Le mot de passe de la base est «{9}»";
    "contraseña", Noun, "La contraseña de la base de datos es «{9}»";
    "senha", Noun, "A senha do banco é «{9}»";
    "palavra-passe", Noun, "A palavra-passe é «{9}»";
    "wachtwoord", Noun, "Het wachtwoord van de server is «{9}»";
    "lösenord", Noun, "Lösenordet till servern är «{9}»";
    "passord", Noun, "Passordet er «{9}»";
    "adgangskode", Noun, "Adgangskoden er «{9}»";
    "salasana", Noun, "Salasana on «{9}»";
    "hasło", Noun, "Hasło do bazy to «{9}»";
    "heslo", Noun, "Heslo k databázi je «{9}»";
    "jelsz", Noun, "A jelszó «{9}»";
    "parola", Noun, "Sunucu parolası: «{9}»";
    "ifresi", Noun, "Sunucunun şifresi «{9}»";
    "şifre", Noun, "yeni şifre: «{9}»";
    "kata sandi", Noun, "Kata sandi server adalah «{9}»";
    "mật khẩu", Noun, "Mật khẩu của máy chủ là «{9}»";
    "ароль", Noun, "Пароль: «{9}», а пароль от сервера — «{9}»";
    "密码", Noun, "密码是«{9}»。密码已经改成«{9}»了";
    "密碼", Noun, "密碼為«{9}»";
    "パスワード", Noun, "パスワードは«{9}»です";
    "비밀번호", Noun, "비밀번호는 «{9}»입니다";
    "पासवर्ड", Noun, "सर्वर का पासवर्ड «{9}» है";
    "كلمة المرور", Noun, "كلمة المرور هي «{9}»";
    "סיסמ", Noun, "הסיסמה של השרת היא «{9}»";
    "password", AnyCase(languages::after_borrowed_noun), "La password del server è «{9}»";
    "login", AnyCase(login::pair), "Test login: admin / «{9}»";
    "log in", AnyCase(login::pair), "You can log in to staging with jo@example.com / «hunter22».";
    "log on", AnyCase(login::pair), "log on as root/«{9}»";
    "logged in", AnyCase(login::pair), "I logged in using `admin` / `«{9}»`";
    "logging in", AnyCase(login::pair), "try logging in with admin:«{9}»";
    "sign in", AnyCase(login::pair), "Sign in as demo / «{9}!» first";
    "creds", AnyCase(login::pair), "the creds are deploy:«{9}»";
    "credentials", AnyCase(login::pair), "Credentials for the dashboard: ops / «{9}»";
    "account", AnyCase(login::pair), "the test account is qa / «{9}»";
    " -p", Exact(commands::password), "mysql -u root -p«{9}» app; sshpass -p '«a b»' ssh host";
    " -a ", Exact(commands::flag), "redis-cli -h cache -a «{9}» ping";
    " -P ", Exact(commands::flag), "sqlcmd -S db -U sa -P «{9}» -Q go";
    " -w ", Exact(commands::flag), "ldapsearch -D cn=admin -w «{9}» -b dc=a";
    " --body ", Exact(commands::flag), "gh secret set DEPLOY --body «{9}»";
    " -b ", Exact(commands::flag), "gh secret set DEPLOY -b \"«{9}»\"";
    " -N ", Exact(commands::flag), "ssh-keygen -N '«{9}»' -f id";
    " -k ", Exact(commands::flag), "openssl enc -aes-256-cbc -k «{9}»";
    " AUTH ", Exact(commands::flag), "redis-cli AUTH «{9}»";
    "requirepass ", Exact(commands::next_word), "requirepass «{9}»";
    "To-SecureString ", Exact(commands::next_word), "ConvertTo-SecureString \"«{9}»\" -AsPlainText";
    "chpasswd", Exact(commands::piped), "echo '«root:{9}»' | chpasswd";
    "--password-stdin", Exact(commands::piped), "echo «{9}» | docker login -u me --password-stdin";
    "--with-token", Exact(commands::piped), "echo -n «{9}» | gh auth login --with-token";
    "sudo -S", Exact(commands::piped), "echo '«a b»' | sudo -S make install";
    "sqlplus ", Exact(commands::oracle), "sqlplus -s scott/«{9}»@orcl";
    "@tcp(", Exact(commands::before_address), "dsn = \"app:«{9}»@tcp(db:3306)/app\"";
    "curl ", Exact(commands::curl_flags), "curl -fsSLu admin:«{9}» host";
    " -u", Exact(commands::user), "curl -u admin:«{9}» host";
    " --user", Exact(commands::user), "curl --user 'admin:«{9}»' host";
};
