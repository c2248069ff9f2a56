// One corpus with its organizations and jobs, kept fresh as work ends.
import { failure, follow, get, getAll, isActive, post } from "./api.js";
import { choices, currentVersion, toLineages } from "./lineage.js";
import { createContext, useContext, useEffect, useRef, useState } from "./ui.js";

// The views that ask for these wait for them by themselves.
const VIEW_JOBS = ["review", "map"];

export const WorkspaceContext = createContext();
export const useWorkspace = () => useContext(WorkspaceContext);

async function load(id) {
  // Jobs first: whatever a job that is listed as ended made is then in the other two answers.
  const jobs = await getAll("jobs", { corpus: id });
  const [corpus, organizations] = await Promise.all([
    get(`corpora/${id}`),
    getAll(`corpora/${id}/organizations`),
  ]);
  return {
    corpus,
    jobs: jobs.toSorted((a, b) => new Date(a.created_at) - new Date(b.created_at)),
    lineages: toLineages(organizations),
    find: (wanted) => organizations.find((organization) => organization.id === wanted),
  };
}

/** Discovered and merged organizations come before imported ones. */
function offered(lineages) {
  const isImported = ({ origin }) => Number(origin === "imported");
  return lineages.map(currentVersion).sort((a, b) => isImported(a) - isImported(b));
}

export function useLoadedWorkspace(id) {
  const [state, setState] = useState({});
  const [running, setRunning] = useState({});
  const session = useRef({ open: true, asked: 0, shown: 0, followed: new Map() }).current;
  choices.use();

  async function reload() {
    const ticket = ++session.asked;
    const loaded = await load(id);
    if (ticket < session.shown) return;
    session.shown = ticket;
    setState(loaded);
    const unfinished = loaded.jobs.filter((job) => isActive(job) && !VIEW_JOBS.includes(job.kind));
    unfinished.forEach((job) => track(job).catch(showError));
  }

  const showError = (error) => setState((loaded) => ({ ...loaded, error }));

  async function watch(job) {
    try {
      const ended = await follow(job, (update) => {
        setRunning((jobs) => ({ ...jobs, [job.id]: update }));
        return session.open || session.awaited === job.id;
      });
      if (session.open) await reload();
      return ended;
    } finally {
      session.followed.delete(job.id);
      setRunning(({ [job.id]: _, ...others }) => others);
    }
  }

  function track(job) {
    if (!session.followed.has(job.id)) session.followed.set(job.id, watch(job));
    return session.followed.get(job.id);
  }

  /** Shows a job's progress, and gives the id of the first organization that it made. */
  async function finish(job) {
    session.awaited = job.id;
    const ended = await track(job);
    if (ended.status !== "succeeded") throw failure(ended);
    return ended.result.organizations[0];
  }

  /** Submits an algorithm. Discover shows its progress, and then its result or its error. */
  async function start(request) {
    track(await post("jobs", { corpus: id, ...request })).catch(showError);
  }

  useEffect(() => {
    reload().catch(showError);
    return () => (session.open = false);
  }, []);

  const organizations = offered(state.lineages ?? []);
  return { ...state, organizations, running: Object.values(running), reload, start, finish };
}
