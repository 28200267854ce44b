// Matches voices against a query in the ranker's vocabulary, which gallery.py exports.
const SCALE_MIDPOINT = 3, MAX_PHRASE_WORDS = 3;
const CATEGORY_WEIGHTS = {sex: 100, age: 10};  // any other condition has weight 1
const vocabulary = JSON.parse(document.getElementById("vocabulary").textContent);
const meanings = new Map(vocabulary.meanings.flatMap(
  ([words, isAdjective, attributes]) => words.split(" ").map(word => [word, {isAdjective, attributes}])));

const splitWords = text => text.toLowerCase().match(/[\p{L}\p{N}]+/gu) ?? [];

// Return conditions {name, value, word, isNegated}; `name` is undefined for an unknown word.
function parseQuery(query) {
  const conditions = [];
  const addPair = (name, value) => (conditions.push({name, value, priority: 4}), " ");
  const words = splitWords(query.toLowerCase()
    .replace(/(\w+) *= *([\w-]+)/g, (_, name, value) => addPair(name, value))
    .replace(/(\d+)[ -]years?[ -]old/g,
      (_, years) => addPair("age", vocabulary.minYearsByAge.find(([, minimum]) => years >= minimum)[0])));
  let isNegated = false;
  while (words.length) {
    let length = MAX_PHRASE_WORDS;
    while (length > 1 && !meanings.has(words.slice(0, length).join("-"))) length--;
    const word = words.splice(0, length).join("-"), meaning = meanings.get(word);
    if (vocabulary.negators.includes(word)) isNegated = true;
    else if (!vocabulary.stopWords.includes(word)) {
      if (!meaning) conditions.push({word, isNegated, priority: 0});
      meaning?.attributes.forEach(([name, value], index) => {
        if (index && (isNegated || !(name in CATEGORY_WEIGHTS))) return;
        conditions.push({name, value, word, isNegated, priority: 2 * !index + meaning.isAdjective});
      });
      isNegated = false;
    }
  }
  // As in the ranker, a word's primary attribute wins a conflict, and then an adjective's.
  conditions.sort((a, b) => b.priority - a.priority);
  return conditions.filter(
    condition => !condition.name || condition === conditions.find(other => other.name === condition.name));
}

function satisfiesCondition(voice, {name, value, word, isNegated = false}) {
  if (!name) return isNegated !== voice.keywords.some(keyword => keyword.startsWith(word));
  if (word === voice.name) return !isNegated;
  const actual = voice.attributes[name];
  if (name in CATEGORY_WEIGHTS) return isNegated !== (actual === value);
  return isNegated !== (Math.sign(actual - SCALE_MIDPOINT) === Math.sign(value - SCALE_MIDPOINT));
}

// Return the `voices` that satisfy all of `query`, or else those that satisfy most of it.
function searchVoices(voices, query) {
  const conditions = parseQuery(query);
  const sumWeights = subset => subset.reduce((sum, {name}) => sum + (CATEGORY_WEIGHTS[name] ?? 1), 0);
  const scores = voices.map(voice => sumWeights(conditions.filter(c => satisfiesCondition(voice, c))));
  const bestScore = Math.max(conditions.length ? 1 : 0, ...scores);
  return {
    matches: voices.filter((_, index) => scores[index] === bestScore),
    isPartial: scores.includes(bestScore) && bestScore < sumWeights(conditions),
  };
}
