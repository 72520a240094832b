// Times one library call in a process of its own. Prints the first, cold, time, the median of the next five, and a count.
import fs from "node:fs";

const [call, library, ...args] = process.argv.slice(2);
const { Store, SessionManager } = await import(library);
const open = (root, id) => {
  const store = new Store({ fs, root });
  return { store, session: store.open(id) };
};

const CALLS = {
  "coppice context": (root, id) => {
    const { session } = open(root, id);
    return session.history.context(session.head).filter(({ message }) => message.text !== undefined).length;
  },
  "pi context": (file) => SessionManager.open(file).buildSessionContext().messages.length,
  "coppice fork": (root, id) => {
    const { store, session } = open(root, id);
    return store.fork(session, session.head, { background: true }).branches().size;
  },
  "pi fork": (file, cwd, into) => SessionManager.forkFrom(file, cwd, into).getEntries().length,
  "pi list": async (cwd, from) => (await SessionManager.list(cwd, from)).length,
};

const times = [];
let count;
for (let round = 0; round < Number(process.env.ROUNDS ?? 6); round++) {
  const started = performance.now();
  count = await CALLS[call](...args);
  times.push(performance.now() - started);
}
const warm = times.slice(1).sort((a, b) => a - b);
console.log(JSON.stringify({ cold: times[0], warm: warm[warm.length >> 1], count }));
