"""Clustering of coreferent names, such as "Mr. Darcy", "Darcy" and "Fitzwilliam Darcy"."""

from collections import Counter, defaultdict
from dataclasses import dataclass

from festoon.story.dialogue import forms as usage
from festoon.story.dialogue.forms import Forms, SurfaceForm, count_cooccurrences, infer_sex
from festoon.story.dialogue.words import FEMALE, MALE, get_formal_name, get_given_name_sex
from festoon_core.wordlists import parse_word_set

GIVEN_NAME_TITLES = parse_word_set(
    "sir aunt auntie aunty uncle cousin king queen prince princess dame"
)
UNMARRIED_TITLES = parse_word_set("miss mademoiselle")
MARRIED_TITLES = parse_word_set("mrs madame madam lady")
NOBLE_TITLES = parse_word_set("sir lord")
CIVILIAN_TITLES = parse_word_set("mr monsieur doctor professor reverend comrade uncle cousin")


@dataclass(eq=False)
class NameCluster:
    """The forms that name one person."""

    forms: Forms
    given_name: str = ""
    surname: str = ""

    @property
    def count(self) -> int:
        return usage.count_mentions(self.forms)

    @property
    def sex(self) -> str | None:
        return infer_sex(self.forms, margin=0.6) or get_given_name_sex(self.given_name)

    @property
    def titles(self) -> set[str]:
        """The titles of the forms that have at least 2% of the mentions."""
        return {form.title for form in self.forms if form.count >= 0.02 * self.count} - {""}


def cluster_names(forms: Forms) -> list[NameCluster]:
    """Cluster `forms` greedily: full names, given names, then surnames, each by frequency."""
    forms = sorted(forms, key=lambda form: -form.count)
    given_name_forms, surname_forms = _partition_single_names(forms)
    clusters: list[NameCluster] = []
    keys = {form.key for form in forms}
    family_titles = defaultdict(set)
    for form in forms:
        family_titles[form.parts[-1]].add(form.title)
    for form in (form for form in forms if len(form.parts) > 1):
        name = f"wife of {form.parts[0]}" if _has_husband_name(form) else form.parts[0]
        family = [cluster for cluster in clusters if cluster.surname == form.parts[-1]]
        matches = [cluster for cluster in family if _are_variants(cluster.given_name, name)]
        matches = _filter_rank(matches, form)
        _add_cluster(clusters, matches, NameCluster([form], name, form.parts[-1]))
    for form in given_name_forms:
        is_wife = form.title == "mrs" and _has_husband_name(form)
        name = f"wife of {form.parts[0]}" if is_wife else form.parts[0]
        matches = [c for c in clusters if c.given_name == name or _has_given_name(c, name)]
        matches = [c for c in matches if not c.surname or any(map(form.shares_scene, c.forms))]
        _add_cluster(clusters, _filter_rank(matches, form), NameCluster([form], name))
    for form in sorted(surname_forms, key=lambda form: not form.title):
        surname = form.parts[0]
        family = [cluster for cluster in clusters if cluster.surname == surname]
        matches = [c for c in family if _accepts_surname_form(c, form, family_titles[surname])]
        if form.title == "miss" and {f"{form.key}s", f"misses {surname}"} & keys:
            matches = _select_eldest_sister(matches, form)
        _add_cluster(clusters, matches, NameCluster([form], surname=surname))
    return _merge_diminutives(clusters)


def _partition_single_names(forms: Forms) -> tuple[Forms, Forms]:
    """Return the forms that are only a given name, and those that are only a surname."""
    given_counts: Counter[str] = Counter()
    surname_counts: Counter[str] = Counter()
    for form in forms:
        if len(form.parts) > 1:
            given_counts[form.parts[0]] += form.count
            surname_counts[form.parts[-1]] += form.count
        elif get_given_name_sex(form.parts[0]) or form.title in GIVEN_NAME_TITLES:
            given_counts[form.parts[0]] += 1
        elif form.title and form.title not in UNMARRIED_TITLES:
            surname_counts[form.parts[0]] += form.count
    single_names = [form for form in forms if len(form.parts) == 1]
    given_names = given_counts - surname_counts
    given_name_forms = [form for form in single_names if form.parts[0] in given_names]
    return given_name_forms, [form for form in single_names if form.parts[0] not in given_names]


def _filter_rank(clusters: list[NameCluster], form: SurfaceForm) -> list[NameCluster]:
    """Keep "Sir Thomas" apart from "Tom", and "John" from "Sir John" if there is another John."""
    is_noble = form.title in NOBLE_TITLES
    matches = [cluster for cluster in clusters if bool(cluster.titles & NOBLE_TITLES) == is_noble]
    return matches if matches or is_noble or len(form.parts) > 1 else clusters


def _select_eldest_sister(sisters: list[NameCluster], form: SurfaceForm) -> list[NameCluster]:
    """Select the referent of "Miss Bennet": her younger sisters are "Miss Mary" and so on."""
    miss_counts = {c: sum(f.count for f in c.forms if f.title == "miss") for c in sisters}
    matches = [cluster for cluster in sisters if miss_counts[cluster] < 0.15 * form.count]
    matches = [cluster for cluster in matches if _are_compatible(cluster, NameCluster([form]))]
    return sorted(matches, key=lambda cluster: (miss_counts[cluster] + 1) / cluster.count)[:1]


def _has_husband_name(form: SurfaceForm) -> bool:
    """Return whether the given name in `form` is the husband's, as in "Mrs. John Dashwood"."""
    return form.title in MARRIED_TITLES and get_given_name_sex(form.parts[0]) != FEMALE


def _has_given_name(cluster: NameCluster, name: str) -> bool:
    full_names = (form for form in cluster.forms if len(form.parts) > 1)
    return any(form.parts[0] == name and not _has_husband_name(form) for form in full_names)


def _are_variants(first_name: str, second_name: str) -> bool:
    return get_formal_name(first_name) == get_formal_name(second_name)


def _accepts_surname_form(cluster: NameCluster, form: SurfaceForm, family_titles: set[str]) -> bool:
    """Return whether `form`, a surname with an optional title, can refer to `cluster`."""
    sex, titles = infer_sex([form]), cluster.titles
    if not form.title:
        is_only_bearer = sex is None and family_titles <= UNMARRIED_TITLES | {""}
        may_be_female = is_only_bearer or (sex == FEMALE and "mr" not in family_titles)
        return may_be_female or infer_sex(cluster.forms) != FEMALE
    if _is_relative(cluster, form):
        return False
    if form.title in titles:
        return True
    if form.title in MARRIED_TITLES:  # without a link, the form refers to her mother
        has_conflict = family_titles & UNMARRIED_TITLES or titles & MARRIED_TITLES
        return form.title != "lady" and not has_conflict and _count_links(cluster, form) > 0
    if form.title in UNMARRIED_TITLES:
        return not titles & MARRIED_TITLES
    if titles & (MARRIED_TITLES | UNMARRIED_TITLES) and form.title_sex != FEMALE:
        return False  # Dr. Vane and Miss Vane
    if form.count > 4 and cluster.count > 4 and sex == MALE:
        ranks = titles | {form.title} | (family_titles & {"mr"})
        return ranks <= CIVILIAN_TITLES or len(ranks) == 1 or (form.title == "mr" and not titles)
    return not titles & NOBLE_TITLES


def _count_links(cluster: NameCluster, form: SurfaceForm) -> int:
    """Count the turns tagged with one of the two that are next to a vocative of the other."""
    link_count = sum(form.reply_vocatives[f.key] for f in cluster.forms if len(f.parts) == 1)
    return link_count + sum(other.reply_vocatives[form.key] for other in cluster.forms)


def _is_relative(cluster: NameCluster, form: SurfaceForm) -> bool:
    """Return whether "Mr. Vane" (`form`) is the father or brother of James Vane (`cluster`)."""
    link_count = _count_links(cluster, form)
    if count_cooccurrences(cluster.forms, [form]) > 3 + 2 * link_count:
        return True
    tag_count = min(form.tag_count, usage.count_tags(cluster.forms))
    if form.title not in ("mr", "mrs") or link_count >= max(1, 0.1 * tag_count):
        return False
    full_forms = [other for other in cluster.forms if other.title == form.title and other.parts[1:]]
    full_count, narration_count = usage.count_mentions(full_forms), usage.count_narrated(full_forms)
    if full_count >= 5 and (full_count - narration_count >= 5 or _has_husband_name(full_forms[0])):
        return True  # speakers say "Mr. James Vane" to distinguish him from another Mr. Vane
    return tag_count >= max(3, 0.1 * form.narration_count) and narration_count < 3


def _add_cluster(clusters: list[NameCluster], matches: list[NameCluster], new: NameCluster) -> None:
    """Merge `new` into the best compatible cluster in `matches`, or append it to `clusters`."""
    if compatible := [cluster for cluster in matches if _are_compatible(cluster, new)]:
        max(compatible, key=lambda cluster: _score_match(cluster, new.forms[0])).forms += new.forms
    else:
        clusters.append(new)


def _score_match(cluster: NameCluster, form: SurfaceForm) -> float:
    has_title = any(form.title and other.title == form.title for other in cluster.forms)
    # "Mr. Edmund Bertram" implies that "Mr. Bertram" is his elder brother.
    is_younger_brother = form.title == "mr" and len(form.parts) == 1 and has_title
    title_factor = 0.5 if is_younger_brother else 3 if has_title else 1
    return cluster.count * title_factor / (1 + count_cooccurrences(cluster.forms, [form])) ** 2


def _are_compatible(cluster: NameCluster, new: NameCluster) -> bool:
    if {cluster.sex, new.sex} == {MALE, FEMALE}:
        return False
    is_bare_surname = not new.given_name and not new.titles
    return not usage.are_distinct(cluster.forms, new.forms, tolerance=3 if is_bare_surname else 1)


def _merge_diminutives(clusters: list[NameCluster]) -> list[NameCluster]:
    """Merge a given name that occurs mostly in speech ("Lizzy") into its variant ("Elizabeth")."""
    merged: list[NameCluster] = []
    for cluster in sorted(clusters, key=lambda cluster: -usage.count_narrated(cluster.forms)):
        name = cluster.given_name
        is_informal = 4 * usage.count_narrated(cluster.forms) <= cluster.count
        others = merged if name and is_informal and not cluster.surname else []
        matches = [c for c in others if c.given_name != name and _are_variants(c.given_name, name)]
        _add_cluster(merged, matches, cluster)
    return merged


def choose_display_name(forms: Forms) -> str:
    """Return the spelling of the fullest name in `forms` that is in regular use."""
    primary = max(forms, key=lambda form: form.narration_count + 0.1 * form.count)
    min_count = min(0.25 * primary.count, max(3, 0.015 * primary.count))
    related = [form for form in forms if primary.parts[0] in form.parts]
    full_names = [
        form
        for form in related
        if len(form.parts) > 1 and not form.title and form.count >= min_count
        if form.narration_count >= min(0.1 * primary.narration_count, max(2, 0.2 * form.count))
    ]
    titled_names = [form for form in related if form.title and form.count >= 0.25 * primary.count]
    best = max(full_names or titled_names or [primary], key=lambda form: form.count)
    if " " in primary.key and best.count < 0.1 * primary.count:
        best = primary
    return f"the {best.spelling}" if best.takes_article else best.spelling
