// A listener's records in localStorage. Each has its own key, so that tabs never overwrite each other.
//
// Version 2, under "festoon-2 TEST_KEY NAME RATER"; `time` is added to every record:
//   order         {trialIndices}
//   answer-INDEX  {cells: {"ROW.COLUMN": value}, group}, for a finished trial
//   draft-INDEX   {cells, heardPlayers: [boolean]}, for an unfinished one
// Version 1, under "festoon TEST_KEY RATER", is only read: {order, answers: {INDEX: cells}, group}.
class ListenerStore {
  #testKey; #rater; #onWriteError;
  #records = new Map();  // also serves while localStorage is full or disabled

  constructor(testKey, rater, onWriteError) {
    [this.#testKey, this.#rater, this.#onWriteError] = [testKey, rater.toLowerCase(), onWriteError];
    const {order, answers = {}, group} = this.#parseItem(`festoon ${testKey} ${this.#rater}`) ?? {};
    if (order) this.#records.set("order", {trialIndices: order, time: 0});
    for (const [index, cells] of Object.entries(answers)) this.#records.set(`answer-${index}`, {cells, group, time: 0});
  }

  readRecord(name) {
    const stored = this.#parseItem(this.#getKey(name));
    if (stored && stored.time > (this.#records.get(name)?.time ?? -1)) this.#records.set(name, stored);
    return this.#records.get(name);
  }

  writeRecord(name, value) {
    const record = {...value, time: Math.max(Date.now(), (this.readRecord(name)?.time ?? 0) + 1)};
    this.#records.set(name, record);
    try { localStorage.setItem(this.#getKey(name), JSON.stringify(record)); } catch { this.#onWriteError(); }
  }

  deleteRecord(name) {
    this.#records.delete(name);
    try { localStorage.removeItem(this.#getKey(name)); } catch { this.#onWriteError(); }
  }

  #getKey(name) {
    return `festoon-2 ${this.#testKey} ${name} ${this.#rater}`;
  }

  #parseItem(key) {
    try { return JSON.parse(localStorage.getItem(key)); } catch { return null; }
  }
}
