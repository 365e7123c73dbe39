//! Cue words, which hint at what a sentence does: forbid, prefer, report and so on. In the lists
//! `_` joins a phrase, and apostrophes are left out. The `*_INSIDE` lists are for scripts that do
//! not put spaces around such words, and are matched as substrings.

use std::collections::HashMap;
use std::sync::LazyLock;

/// Forbids, limits or obliges.
const BINDS: &str = "never always dont do_not must mustnt shouldnt should_not avoid without no_more no_new \
    no_need not_needed not_allowed forbidden only stop from_now going_forward make_sure ensure leave \
    untouched hands_off off_limits at_most at_least no_longer remember forget skip rule unless whenever every_time \
    has_to_stay be_careful stick_to stick_with stay keep cannot_change cant_change not_touch not_use \
    nie niemals immer kein keine keinen nur muss müssen darf dürfen ohne unbedingt bleibt bleiben \
    jamais toujours aucun aucune seulement uniquement doit doivent sans évite garde interdit \
    nunca siempre solo sólo solamente debe deben sin evita mantén nada ningún ninguna prohibido jamás \
    no_toques no_uses no_hagas no_cambies no_quiero no_añadas no_agregues no_modifiques no_borres \
    sempre apenas somente deve devem sem mantenha nenhum nenhuma mai senza soltanto niente \
    nooit altijd geen alleen moet zonder aldrig alltid inga endast måste \
    nigdy zawsze tylko musi bez żadnych nikdy vždy asla sadece sakın jangan hanya harus selalu \
    đừng chỉ phải luôn нельзя никогда всегда только должен должна должно должны без никаких \
    ніколи завжди тільки لا أبدا دائما فقط يجب بدون אל אסור תמיד רק मत हमेशा सिर्फ केवल";
const BINDS_INSIDE: &str = "不要 不能 不得 不许 不准 不用 不可 禁止 必须 必須 务必 只能 只用 一定 始终 永远 保持 别 別 \
    ないで 禁止 必ず 絶対 のみ だけ 不要 常に いけない ならない ダメ だめ ないこと まま 使わない \
    지_마 지마 말고 말아 금지 반드시 항상 절대 안_돼 유지 ห้าม ต้อง อย่า";

/// Prefers, decides or corrects.
const PREFERS: &str = "prefer preferably rather instead want wanted need needs needed should lets go_with use \
    using decided decision we_will well_use we_are we_have we_dont i_like id_like i_hate has_to have_to \
    because change_of_plan drop actually sorry simple simpler minimal like_the \
    convention style support supports compatible for_now \
    important required requirement ignore follow \
    lieber statt anstatt soll sollen sollte weil nehmen wir_wollen ich_will möchte verwende benutze nutze \
    plutôt préfère veux faut parce utilise utilisons prefiero quiero porque usa usemos vamos en_vez \
    en_lugar prefiro quero em_vez invece preferisco voglio perché liever gebruik omdat wolę zamiast \
    лучше вместо хочу нужно надо давай используй потому пусть";
const PREFERS_INSIDE: &str = "改用 使用 而不是 因为 希望 应该 需要 决定 采用 ではなく にします にしよう 使って ほしい ので \
    方針 대신 사용 하자 때문 ใช้";

/// Negates or qualifies: as common in a bug report as in a constraint.
const HINTS: &str = "no not cant cannot wont nothing just same before after until first later all each every any enough too fine \
    nicht pas não non niet inte ikke không не नहीं";

/// Reports a fault, or the writer's own doubt.
const REPORTS: &str = "fails failing failed error errors broken broke bug crash crashes doesnt_work not_working \
    didnt_work dont_understand dont_know dont_see dont_think dont_get not_sure seems weird still";

/// The agent gave an approach up.
const GIVES_UP: &str = "reverted reverting rolled_back backed_out undid didnt_work did_not_work doesnt_work \
    does_not_work wont_work didnt_help did_not_help dead_end i_tried abandoned gave_up ruled_out \
    made_no_difference made_it_worse \
    rückgängig zurückgenommen verworfen sackgasse funktioniert_nicht nicht_funktioniert \
    annulé abandonné essayé revertí revertido descarté no_funcionó no_funciona probé intenté reverti \
    não_funcionou tentei annullato provato откатил откатила не_сработало не_помогло пробовал попробовал";
const GIVES_UP_INSIDE: &str =
    "回滚 撤销 还原 行不通 不起作用 元に戻し 戻しました うまくいか 断念 되돌 롤백";

/// The agent found a cause.
const EXPLAINS: &str = "root_cause turns_out turned_out caused_by the_cause the_culprit the_problem_is \
    the_problem_was the_issue_is the_issue_was the_bug_is the_bug_was the_reason gotcha watch_out \
    reproduced fails_because failed_because happens_because workaround \
    ursache liegt_daran la_cause la_causa a_causa причина оказалось";
const EXPLAINS_INSIDE: &str = "原因 根因 원인";

const ASSENTS: &str = "yes yeah yep yup y sure ok okay k kk fine agreed correct right lgtm sounds looks good do it \
    that lets ja jawohl genau passt oui daccord sí si vale claro sim sì certo tak evet да ага хорошо ок так \
    نعم はい うん 了解 好 好的 是 是的 对 可以 行 네 응 좋아";
const FILLERS: &str = "go on ahead continue proceed carry keep going next resume please pls plz thanks thank you thx \
    ty great nice cool perfect awesome and then now from where left off working work for finish the rest with this \
    weiter weitermachen fortfahren mach machen bitte danke gut super vas continuez merci stp sigue con eso continúa continua adelante dale gracias \
    por favor obrigado obrigada prossiga pode continuar avanti vai grazie ga door verder dalej dzięki devam et \
    lanjut tiếp tục дальше продолжай продолжи давай спасибо пожалуйста далі продовжуй تابع استمر شكرا \
    继续 繼續 继续吧 请继续 谢谢 続けて 続けてください 続き 進めて 続行 お願いします ありがとう 계속 계속해 계속해줘 진행해 고마워";

/// What is left of "go on" in scripts without spaces, once the fillers above are taken out.
const PARTICLES: &str = "それで では じゃあ を ください 下さい 请 吧 了 做 해줘 해주세요";

const BIND: u8 = 1;
const PREFER: u8 = 2;
const REPORT: u8 = 4;
const GIVE_UP: u8 = 8;
const EXPLAIN: u8 = 16;
const ASSENT: u8 = 32;
const FILLER: u8 = 64;
const HINT: u8 = 128;
const MAX_PHRASE_WORDS: usize = 3;

type Lexicon = HashMap<&'static str, u8, xxhash_rust::xxh3::Xxh3DefaultBuilder>;

static WORDS: LazyLock<Lexicon> = LazyLock::new(|| {
    let lists = [
        (BINDS, BIND),
        (PREFERS, PREFER),
        (HINTS, HINT),
        (REPORTS, REPORT),
        (GIVES_UP, GIVE_UP),
        (EXPLAINS, EXPLAIN),
        (ASSENTS, ASSENT),
        (FILLERS, FILLER),
    ];
    let mut words = Lexicon::with_capacity_and_hasher(800, Default::default());
    for (list, flag) in lists {
        list.split_ascii_whitespace().for_each(|word| *words.entry(word).or_default() |= flag);
    }
    words
});

/// Which kinds of cue word a sentence has. The word lists above describe each kind.
#[derive(Debug, Clone, Copy, Default)]
pub struct Cues {
    pub binds: bool,
    pub prefers: bool,
    pub hints: bool,
    pub reports: bool,
    pub gives_up: bool,
    pub explains: bool,
    /// Nothing but agreement, "go on" or thanks.
    pub is_acknowledgement: bool,
    /// Nothing but "go on" or thanks.
    pub is_filler: bool,
}

impl Cues {
    pub fn of(sentence: &str) -> Self {
        let (joined, starts) = joined_words(sentence);
        let (mut found, mut is_acknowledgement) = (0, true);
        for (at, &start) in starts.iter().enumerate() {
            for (length, &end) in starts[at + 1..].iter().take(MAX_PHRASE_WORDS).enumerate() {
                let flags = WORDS.get(&joined[start..end - 1]).copied().unwrap_or(0);
                is_acknowledgement &= length > 0 || flags & (ASSENT | FILLER) != 0;
                found |= flags;
            }
        }
        if joined.chars().any(|c| c >= '\u{e00}') {
            is_acknowledgement |= joined.len() < 80 && is_run_of_fillers(&joined);
            let lists = [
                (BINDS_INSIDE, BIND),
                (PREFERS_INSIDE, PREFER),
                (GIVES_UP_INSIDE, GIVE_UP),
                (EXPLAINS_INSIDE, EXPLAIN),
            ];
            for (list, flag) in lists {
                if list.split_ascii_whitespace().any(|cue| joined.contains(cue)) {
                    found |= flag;
                }
            }
        }
        let has = |flag| found & flag != 0;
        Self {
            binds: has(BIND),
            prefers: has(PREFER),
            hints: has(HINT),
            reports: has(REPORT),
            gives_up: has(GIVE_UP),
            explains: has(EXPLAIN),
            is_acknowledgement,
            is_filler: is_acknowledgement && !has(ASSENT),
        }
    }
}

/// The words in lower case, each followed by `_`. Also the offset of each word, and of the end.
fn joined_words(sentence: &str) -> (String, Vec<usize>) {
    let (mut joined, mut starts) = (String::with_capacity(sentence.len() + 1), vec![0]);
    for c in sentence.chars().filter(|c| !matches!(c, '\'' | '’')).chain([' ']) {
        if c.is_alphanumeric() {
            joined.extend(c.to_lowercase());
        } else if starts.last() != Some(&joined.len()) {
            joined.push('_');
            starts.push(joined.len());
        }
    }
    (joined, starts)
}

fn is_run_of_fillers(mut rest: &str) -> bool {
    let pieces =
        || [FILLERS, ASSENTS, PARTICLES, "_"].into_iter().flat_map(str::split_ascii_whitespace);
    while let Some(shorter) =
        pieces().filter_map(|piece| rest.strip_prefix(piece)).min_by_key(|rest| rest.len())
    {
        rest = shorter;
    }
    rest.is_empty()
}
