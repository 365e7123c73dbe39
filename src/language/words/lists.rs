//! The cue words. `_` joins a phrase, and apostrophes are left out. The `*_INSIDE` lists are for
//! scripts that do not put spaces around such words, and are matched as substrings.

/// Forbids or obliges.
pub const BINDS: &str = "must mustnt shouldnt should_not no_more no_new no_need not_needed \
    not_allowed forbidden from_now going_forward make_sure untouched hands_off off_limits has_to_stay \
    be_careful stick_to stick_with cannot_change cant_change not_touch not_use \
    nie niemals immer kein keine keinen nur muss müssen darf dürfen ohne unbedingt bleibt bleiben \
    jamais toujours aucun aucune seulement uniquement doit doivent sans évite garde interdit \
    nunca siempre solo sólo solamente debe deben sin evita mantén nada ningún ninguna prohibido jamás \
    no_toques no_uses no_hagas no_cambies no_quiero no_añadas no_agregues no_modifiques no_borres \
    sempre apenas somente deve devem sem mantenha nenhum nenhuma mai senza soltanto niente \
    nooit altijd geen alleen moet zonder aldrig alltid inga endast måste \
    nigdy zawsze tylko musi bez żadnych nikdy vždy asla sadece sakın jangan hanya harus selalu \
    đừng chỉ phải luôn нельзя никогда всегда только должен должна должно должны без никаких \
    ніколи завжди тільки لا أبدا دائما فقط يجب بدون אל אסור תמיד רק मत हमेशा सिर्फ केवल";
pub const BINDS_INSIDE: &str = "不要 不能 不得 不许 不准 不用 不可 禁止 必须 必須 务必 只能 只用 一定 始终 永远 保持 别 別 \
    ないで 禁止 必ず 絶対 のみ だけ 不要 常に いけない ならない ダメ だめ ないこと まま 使わない \
    지_마 지마 말고 말아 금지 반드시 항상 절대 안_돼 유지 ห้าม ต้อง อย่า";

/// Binds too, but is as common in a description of code: "it only returns the first".
pub const LIMITS: &str = "dont do_not avoid only stop ensure leave remember forget skip stay keep";
/// The same, but in a short prompt it binds wherever it stands.
pub const ABSOLUTES: &str = "never always";
/// The same, and no command even at the start of a clause.
pub const CONDITIONS: &str = "without at_most at_least no_longer rule unless whenever every_time";

/// Prefers, decides or corrects.
pub const PREFERS: &str = "prefer preferably rather instead want wanted need needs needed should go_with use \
    decided decision we_will well_use we_dont i_like id_like i_hate has_to have_to \
    because change_of_plan drop simple simpler minimal like_the \
    convention style support supports compatible for_now \
    important required requirement ignore follow \
    lieber statt anstatt soll sollen sollte weil nehmen wir_wollen ich_will möchte verwende benutze nutze \
    plutôt préfère veux faut parce utilise utilisons prefiero quiero porque usa usemos vamos en_vez \
    en_lugar prefiro quero em_vez invece preferisco voglio perché liever gebruik omdat wolę zamiast \
    лучше вместо хочу нужно надо давай используй потому пусть";
pub const PREFERS_INSIDE: &str = "改用 使用 而不是 因为 希望 应该 需要 决定 采用 ではなく にします にしよう 使って ほしい ので \
    方針 대신 사용 하자 때문 ใช้";

/// Negates or qualifies: as common in a bug report as in a constraint.
pub const HINTS: &str = "no not cant cannot wont nothing just same before after until first later all each every any enough too fine \
    nicht pas não non niet inte ikke không не नहीं";

/// Reports a fault.
pub const REPORTS: &str = "fails failing failed error errors broken broke bug crash crashes doesnt_work not_working \
    didnt_work seems weird still looks_like confused";

/// The writer's own doubt, although it has the words of a prohibition.
pub const DOUBTS: &str =
    "dont_understand dont_know dont_see dont_think dont_get dont_remember not_sure";

/// Turns what follows into its opposite.
pub const NEGATES: &str = "no not never dont doesnt cant cannot wont mustnt shouldnt without avoid stop nothing \
    nicht nie niemals kein keine keinen ohne pas jamais sans nunca sin não sem non mai senza niet geen nooit \
    inte ikke не нельзя никогда без";
pub const NEGATES_INSIDE: &str = "不 别 別 禁止 ない 마 금지";

/// Takes back something that was said before.
pub const RETRACTS: &str = "actually instead after_all on_second change_of_plan changed_my scratch_that forget \
    no_longer anymore never_mind nevermind switch_to go_back \
    doch stattdessen vergiss finalement plutôt oublie olvida mejor esquece передумал забудь вместо";
pub const RETRACTS_INSIDE: &str = "改用 改成 算了 やっぱり 대신";

/// Allows what may have been forbidden.
pub const PERMITS: &str =
    "is_fine is_ok is_okay are_fine are_ok are_okay allow allowed you_may feel_free";

/// The agent takes back its own diagnosis.
pub const ADMITS: &str =
    "i_was_wrong was_mistaken my_mistake misdiagnosis misdiagnosed red_herring not_the_cause";

/// Opens a request for one piece of work.
pub const TASKS: &str = "add fix create make remove delete rename update implement write run check look have_a \
    take_a review show move change build refactor explain find investigate analyze analyse summarize summarise \
    give tell try test document port split open read continue finish start merge rebase pull revert address \
    resolve clean compare list help debug verify confirm double generate install extract replace bump rewrite \
    reword think see hang_on do_a";

/// Opens a question, even one without its mark.
pub const ASKS: &str =
    "how what whats why where which who is are does did has isnt any can_i do_we do_you should_we";

/// May stand before the word that says what a clause does.
pub const LEAD_INS: &str = "and but so also then now next first just please pls ok okay yes yeah oh ah hmm well \
    actually maybe wait can could would you we lets let us";

/// Puts edits off, if "yet" or "anything" ends its clause: "don't change anything, just look".
pub const HOLDS_OFF: &str = "dont_fix dont_change dont_edit dont_implement dont_code dont_write dont_do \
    not_fix not_change not_edit not_implement not_write";

/// Routine requests that wrap work up, and the words that go with them.
pub const CHORES: &str = "commit push pr merge";
pub const CHORE_WORDS: &str = "create open make draft a an all these those them my our changes change everything \
    what we have can you git up branch";

/// Stands for something that was named before.
pub const POINTS_BACK: &str = "it its they that those which same";

/// The writer speaks of themselves.
pub const SPEAKER: &str = "i ive ill im id me my";
/// The agent speaks of what it is about to do.
pub const NARRATES: &str = "let_me allow_me now_i i_now i_can i_need ill i_will i_have_enough i_have_all i_have_everything";
/// The writer speaks to the reader, or for both.
pub const ADDRESSES: &str = "we weve our us lets you your please";

/// The agent suggests a course.
pub const PROPOSES: &str = "suggest recommend recommended recommendation propose proposal id i_would we_could \
    we_should we_can schlage empfehle suggère recommande sugiero propongo recomiendo sugiro предлагаю";

/// The agent says what remains.
pub const LOOKS_AHEAD: &str = "next remaining remains remain left_to todo still not_yet i_will ill you_can \
    you_may you_need youll_need nächste nächstes ensuite reste siguiente falta próximo дальше осталось";

/// Heads the part of a report that sums it up.
pub const CONCLUDES: &str = "conclusion conclusions verdict answer bottom_line tl_dr tldr key_finding summary \
    result fazit ergebnis résumé resumen conclusión итог вывод";

/// Gives an approach up if the agent says it of itself. Otherwise it may describe the product.
pub const UNDOES: &str =
    "reverted reverting rolled_back backed_out undid i_tried abandoned gave_up ruled_out";

/// The agent gave an approach up.
pub const GIVES_UP: &str = "didnt_work did_not_work didnt_help did_not_help a_dead_end made_no_difference \
    made_it_worse \
    rückgängig zurückgenommen verworfen sackgasse funktioniert_nicht nicht_funktioniert \
    annulé abandonné essayé revertí revertido descarté no_funcionó no_funciona probé intenté reverti \
    não_funcionou tentei annullato provato откатил откатила не_сработало не_помогло пробовал попробовал";
pub const GIVES_UP_INSIDE: &str =
    "回滚 撤销 还原 行不通 不起作用 元に戻し 戻しました うまくいか 断念 되돌 롤백";

/// The agent found a cause.
pub const EXPLAINS: &str = "root_cause turns_out turned_out caused_by the_cause the_culprit the_problem_is \
    the_problem_was the_issue_is the_issue_was the_bug_is the_bug_was the_reason gotcha \
    reproduced fails_because failed_because happens_because \
    ursache liegt_daran la_cause la_causa a_causa причина оказалось";
pub const EXPLAINS_INSIDE: &str = "原因 根因 원인";

/// Agrees.
pub const ASSENTS: &str = "yes yeah yep yup y sure ok okay k kk fine agreed correct right lgtm sounds looks good do it \
    that lets ja jawohl genau passt oui daccord sí si vale claro sim sì certo tak evet да ага хорошо ок так \
    نعم はい うん 了解 好 好的 是 是的 对 可以 行 네 응 좋아";
/// Says to go on, or thanks.
pub const FILLERS: &str = "go on ahead continue proceed carry keep going next resume please pls plz thanks thank you thx \
    ty great nice cool perfect awesome excellent wonderful and then now from where left off working work for finish the rest with this \
    weiter weitermachen fortfahren mach machen bitte danke gut super vas continuez merci stp sigue con eso continúa continua adelante dale gracias \
    por favor obrigado obrigada prossiga pode continuar avanti vai grazie ga door verder dalej dzięki devam et \
    lanjut tiếp tục дальше продолжай продолжи давай спасибо пожалуйста далі продовжуй تابع استمر شكرا \
    继续 繼續 继续吧 请继续 谢谢 続けて 続けてください 続き 進めて 続行 お願いします ありがとう 계속 계속해 계속해줘 진행해 고마워";

/// What is left of "go on" in scripts without spaces, once the fillers above are taken out.
pub const PARTICLES: &str = "それで では じゃあ を ください 下さい 请 吧 了 做 해줘 해주세요";
