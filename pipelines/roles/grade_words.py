"""The words that tell of a scale: in a column's name, before a number, and as grades themselves."""

import re

from pipelines.roles.words import plain

GRADING = re.compile(
    r"\b(grades?|grading|\w*(schwere|tumor|differenzierungs|pflege)grad|grad|grado|grau|graad|gradus|stopien"
    r"|stupen|aste|derece(si)?|stages?|staging|\w*stadium|stade|stadio|estadio|estagio|estadiamento|evre(si)?"
    r"|severity|severite|severidad|gravedad|gravite|gravita|gravidade|ernst|schwere|levels?|\w*stufe|niveau"
    r"|nivel|livello|scores?|scale|skala|escala|echelle|rating|stars?|likert|acuity|triage|priority|urgency"
    r"|степен\w+|стади\w+|тяжест\w+|балл\w*|σταδιο|βαθμος"
    r"|nyha|ecog|asa|mrs|rankin|kl|kellgren|gleason|isup|(bi|pi|li|ti|lung) ?rads|child pugh|karnofsky|ktas"
    r"|esi|cdr|hoehn|metavir|ishak|fazekas|figo|killip|tanner|gmfcs|pfirrmann|outerbridge|clavien|ctcae)\b"
    r"|分级|分期|等级|程度|重症度|病期|등급|병기|중증도"
)
# With one of these in the name, numerals only number the classes.
NUMBERING = re.compile(
    r"\w*(type?|tipo|group|gruppe|groupe|grupo)\b|\b(class|cluster|arm|site|region|nerve|lead)\b"
)
# These ask for something else than the grade that they mention: `reason for triage`, `staging method`.
_KIND = r"cause|reason|a?etiology|type?|kind|method[eo]?|modality|system|source|use|ursache|grund|art|motif"
ASKS_BEFORE = re.compile(rf"\b({_KIND}|diagnos\w+|site)s? (of|for|at|de[rs]?|du|fur|bei|pour)\b|\bend $")
ASKS_AFTER = re.compile(rf" ({_KIND})\b|.* used$")
UNORDERED = re.compile(r"sleep|schlaf|sommeil|sueno")  # its stages are no scale
GRADE_PREFIX = re.compile(r"g|[cpy]{0,2}[tn]|cin|gold")
TOP_PREFIXED = 5  # beyond it, G20, N18 and T12 are diagnoses and vertebrae
OUTSIDE = re.compile(
    r"(g|[cpy]{0,2}[tn]|grade |stage )?x|n ?[ad]|nan|null|unk|missing|unclear|uncertain|pending|refused"
    r"|declined|indetermin\w+|undetermined|un(grad|class|stag|assess|read|spec)\w+|(do not|don ?t) know"
    r"|(not|cannot|nicht|non|no) (be )?(a[sp]|av|eval|known|done|grad|stag|class|rep|rec|spec|determ|beurt"
    r"|bek|erh|best|renseign|connu|valut)\w*|unklar|k a|keine angaben?|weiß nicht|ausstehend|ne sai[st] pas"
    r"|(unknown|other|unbekannt|sonstige\w?|andere\w?|inconnue?|autre)( .+)?"
    r"|desconocid[oa]|otro|desconhecid[oa]|sconosciut[oa]|onbekend|неизвестно|不明|未知"
)


def _ladder(*rungs: str) -> dict[str, int]:
    return {plain(word): rank for rank, rung in enumerate(rungs) for word in rung.split()}


NONE = (
    "none no absent normal healthy negative nil kein keine keiner gesund aucun aucune ninguno ninguna "
    "ausente nenhum nenhuma assente normale geen normaal нет норма 无 正常 なし"
)
# Each from lowest to highest. A hyphen joins the words of a phrase.
LADDERS = [
    _ladder(*rungs)
    for rungs in (
        ("very-low", "low niedrig bajo", "normal", "elevated erhöht", "high hoch alto", "very-high"),
        (
            NONE,
            "minimal trace doubtful questionable very-mild minime mínimo mínima",
            "mild slight light minor leicht leichte leichtgradig gering geringgradig léger légère leve "
            "ligero lieve licht lätt łagodny hafif лёгкая лёгкий 轻度 轻 軽度 軽症 경증",
            "mild-to-moderate mild-moderate",
            "moderate medium mittel mittelschwer mittelgradig mäßig moderat modéré modérée moderado moderada "
            "moderato moderata matig måttlig umiarkowany orta средняя умеренная 中度 中 中等度 中等症 중등증",
            "moderately-severe moderate-to-severe moderate-severe",
            "severe marked major heavy schwer schwere schwergradig hochgradig stark sévère grave severo "
            "severa ernstig svår ciężki şiddetli ağır тяжёлая тяжёлый 重度 重 重症 중증",
            "very-severe sehr-schwer très-sévère muy-grave muito-grave",
            "critical extreme profound proliferative life-threatening kritisch critique crítico 危重",
        ),
        (
            NONE,
            "very-low sehr-niedrig très-faible muy-bajo",
            "low niedrig gering faible bas basse bajo baja baixo baixa basso bassa laag låg lav niski düşük "
            "низкий низкая 低",
            "medium mid middle moderate intermediate average mittel moyen moyenne modéré intermédiaire medio "
            "media moderado intermedio gemiddeld midden medel średni orta средний средняя 中",
            "high hoch élevé élevée haut haute alto alta hoog hög høj wysoki yüksek высокий высокая 高",
            "very-high sehr-hoch très-élevé muy-alto",
            "critical extreme",
        ),
        (
            "very-poor very-bad sehr-schlecht",
            "poor bad schlecht mauvais malo",
            "fair average moderate mittel mäßig moyen regular",
            "good gut bon bueno",
            "very-good sehr-gut très-bon muy-bueno",
            "excellent ausgezeichnet excelente",
        ),
        (
            "never nie",
            "rarely seldom selten",
            "sometimes manchmal",
            "often oft",
            "very-often",
            "always immer",
        ),
        ("strongly-disagree", "disagree", "neutral neither-agree-nor-disagree", "agree", "strongly-agree"),
        ("very-negative", "negative", "neutral", "positive", "very-positive"),
        ("well gut", "moderately moderate mäßig", "poorly poor schlecht", "undifferentiated undifferenziert"),
        ("underweight", "normal normal-weight", "overweight", "obese"),
        ("small klein", "medium mittel", "large groß"),
        ("early", "intermediate", "advanced late"),
    )
]


def names_a_scale(name: str) -> bool:
    spelled = re.sub(r"\d+", " ", plain(name))
    found = list(GRADING.finditer(spelled))
    if not found or UNORDERED.search(spelled) or ASKS_BEFORE.search(spelled[: found[0].start()]):
        return False
    return not ASKS_AFTER.match(spelled[found[-1].end() :])
