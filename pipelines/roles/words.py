"""What the words of a class or of a column's name mean. Free of numeric imports, for pages."""

import re
import unicodedata
from collections.abc import Sequence


def words_of(name: str) -> str:
    """`PatientID` and `patient_id` as `patient id`."""
    return " ".join(re.findall(r"[^\W_]+", re.sub(r"(?<=[a-z])(?=[A-Z])", " ", name).lower()))


def plain(text: str) -> str:
    """Its words without accents, so that one spelling in a list serves for `Âge` and `age`."""
    letters = unicodedata.normalize("NFKD", text)
    return words_of(unicodedata.normalize("NFC", "".join(c for c in letters if not unicodedata.combining(c))))


def listed(words: str) -> frozenset[str]:
    return frozenset(map(plain, words.split()))


YES = listed("1 yes y true t ja j wahr oui vrai sí sim vero tak ano da kyllä igen evet да так ναι 是 有 はい")
NO = listed(
    "0 no n false f nein falsch non faux não falso nee nej nei nie ne ei nem hayır нет όχι 否 无 いいえ"
)
NEGATIONS = listed(
    "no not non none without free absent nicht kein keine keiner ohne sans pas aucun aucune sin sem não "
    "senza nessuna geen niet ikke ingen inte ej nie brak bez ei yok не нет без"
)
NEGATING_PREFIXES = listed("un non not no nicht ab an a in im ir on o u dys dis nie ne не 非 不 无 無 未")
WELL = re.compile(
    r"neg(at[iy]\w*)?|norma\w*|norm|health[y]?|well|benign\w*|control(s|e|es|lo)?|kontroll?\w?|ok|good|intact"
    r"|(ty|ti)pi(cal|sch|que|co)|stab(le|il|ile)|regular|correct|alive|surviv(ed|or)|pass(ed)?|clear|gesund"
    r"|gutartig|regelrecht|physiologi\w+|sain|saine|benin|san[oa]|saudavel|gezond|goedaardig|frisk|terve"
    r"|zdr[oa]\w+|ujemny|saglıklı|здоров\w*|норм\w*|отрицат\w+|доброкач\w+|正常|健康|阴性|陰性|良性|정상|음성"
)
FINDING = re.compile(
    r"pos(it[iy]\w*)?|pozit\w+|sick|ill|diseased?|malign\w*|pat(h)?olog\w+|cases?|patients?|present|affected"
    r"|suspicious|suspect|injur(ed|y)|dead|died|fail(ed)?|cancer|tumou?r|krank|bosartig|auffallig|verdachtig"
    r"|malade|malin|enferm[oa]|doente|malat[oa]|ziek|afwijkend|sjuk|syk|chory|dodatni|hasta|бол(ен|ьн\w+)"
    r"|патолог\w+|положит\w+|злокач\w+|异常|異常|阳性|陽性|恶性|悪性|患病|비정상"
)
SEX = listed(
    "sex gender geschlecht sexe sexo sesso género geslacht kön kjønn køn płeć pohlaví sukupuoli cinsiyet "
    "пол стать φύλο 性别 性別 성별 male female"
)
SEXES = listed(
    "m f w male female man woman men women männlich weiblich mann frau homme femme masculin féminin hombre "
    "mujer masculino femenino feminino maschio femmina vrouw м ж 男 女"
)
AGE = listed(
    "age ageyears ageyrs alter lebensalter edad idade età leeftijd ålder alder ikä wiek věk yaş возраст вік "
    "ηλικία 年龄 年齢 나이 birthyear yob geburtsjahr"
)


def likely_positive(classes: Sequence[str], counts: Sequence[int], column: str = "") -> str:
    """Of two classes the finding, and where words do not settle that, the rarer one."""
    first, second = map(_spelled, classes)
    if are_answers(classes):  # to the column's name: under `healthy`, the finding is `no`
        return classes[(second in YES) != (_leaning(plain(column)) < 0)]
    lead = _leaning(first, second) - _leaning(second, first)
    return classes[0] if (lead or counts[1] - counts[0]) > 0 else classes[1]


def are_answers(classes: Sequence[str]) -> bool:
    """Such as yes and no, or 1 and 0."""
    spelled = set(map(_spelled, classes))
    return len(spelled) == 2 and bool(spelled & YES) and bool(spelled & NO)


def is_well(name: str) -> bool:
    """Whether the class says so by itself, as `healthy` does and `no` does not."""
    return _spelled(name) not in NO and _leaning(_spelled(name)) < 0


def tells_of_health(name: str) -> bool:
    return any(WELL.fullmatch(word) or FINDING.fullmatch(word) for word in _spelled(name).split())


def is_age_or_sex(column: str) -> bool:
    return bool((AGE | SEX) & set(re.findall(r"[^\W\d]+", plain(column))))


def _spelled(name: str) -> str:
    name = re.sub(r"^([01])[.,]0+$", r"\1", name.strip().replace("\N{MINUS SIGN}", "-"))
    if name == "-1":
        return "0"
    name = re.sub(r"(?i)\+(ve\b|\)?$)", " positive", name)
    return plain(re.sub(r"(?i)-(ve\b|\)?$)", " negative", name))


def _leaning(spelled: str, other: str = "") -> int:
    """1 for a finding, -1 for its absence, 0 if the words do not say. `other` is the class beside it."""
    words = spelled.split()
    rest = [word for word in words if word not in NEGATIONS]
    if len(rest) < len(words):
        return -(_leaning(" ".join(rest)) or 1)
    for word in words:
        for base in (
            word.removeprefix(prefix) for prefix in sorted(NEGATING_PREFIXES) if word.startswith(prefix)
        ):
            if WELL.fullmatch(base):
                return 1
            if FINDING.fullmatch(base) or (len(base) > 1 and base in other.split() and word not in other):
                return -1
    if any(map(WELL.fullmatch, words)):  # first, since `cancer negative` is no finding
        return -1
    return int(any(map(FINDING.fullmatch, words)))
