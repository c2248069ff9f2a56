import { get, post } from "../lib/api.js";
import { cell, clipped, count, counted, percent } from "../lib/format.js";
import { useLoad } from "../lib/hooks.js";
import { findCluster } from "../lib/lineage.js";
import { html, useState } from "../lib/ui.js";
import { useWorkspace } from "../lib/workspace.js";
import { ClusterName, Pending, tint } from "./basics.js";
import { LONGEST_MARKED, MarkedText } from "./marked-text.js";
import { Verdict } from "./verdict.js";

const PAGE_SIZE = 20;
const N_FIELDS_SHOWN = 6;
const REASONS = {
  empty: "has no words",
  unlabelled: "has no label",
  set_aside: "set aside",
  out_of_scope: "outside this drill-down",
  unfamiliar: "fits no cluster well",
};

/** For each document, the terms that put it in its cluster. */
export function useDecidingTerms(organization, documents = []) {
  const described = organization?.clusters.some(({ keywords }) => keywords.length);
  const { data } = useLoad(async () => {
    if (!described || !documents.length) return [];
    const texts = documents.map(({ text }) => ({
      text: text.slice(0, LONGEST_MARKED).toWellFormed(),
    }));
    return (await post(`organizations/${organization.id}/assign`, { documents: texts })).items;
  }, [organization?.id, described, documents.map(({ id }) => id)]);
  // Evidence speaks for the cluster that the model would choose, which feedback may have overruled.
  return documents.map(({ cluster }, index) => {
    const agrees = data?.[index]?.cluster === cluster && data?.[index];
    const terms = agrees ? agrees.evidence : findCluster(organization, cluster)?.keywords;
    return terms?.map(({ term }) => term) ?? [];
  });
}

function Fields({ fields }) {
  const { corpus } = useWorkspace();
  return Object.entries(fields)
    .filter(([name, value]) => cell(value) && !corpus.text.includes(name))
    .slice(0, N_FIELDS_SHOWN)
    .map(
      ([name, value]) => html`
        <span>
          ${name}${": "}
          <b>${clipped(cell(value), 40)}</b>
        </span>
      `,
    );
}

function Document({ document, organization, terms, judge, named, fields }) {
  const cluster = findCluster(organization, document.cluster);
  const estimated = document.confidence != null && organization.origin !== "imported";
  return html`
    <li class="document" style=${cluster && tint(cluster)}>
      <${MarkedText} text=${document.text} terms=${terms} />
      <footer>
        <span class="facts">
          <span class="id">${document.id}</span>
          ${
            organization &&
            named &&
            html`
              <${ClusterName} cluster=${cluster} />
            `
          }
          ${
            document.reason &&
            html`
              <span>${REASONS[document.reason]}</span>
            `
          }
          ${
            judge &&
            estimated &&
            html`
              <span>${percent(document.confidence)} sure</span>
            `
          }
          ${
            fields &&
            html`
              <${Fields} fields=${document.fields} />
            `
          }
        </span>
        ${
          judge &&
          organization &&
          html`
            <${Verdict} organization=${organization} document=${document} />
          `
        }
      </footer>
    </li>
  `;
}

function Pages({ query, ...display }) {
  const { corpus, find } = useWorkspace();
  const [cursors, setCursors] = useState([]);
  const organization = find(query.organization);
  // A selection may be too long for one address, so its ids are paged here.
  const first = cursors.length * PAGE_SIZE;
  const paging = query.id
    ? { id: query.id.slice(first, first + PAGE_SIZE) }
    : { cursor: cursors.at(-1) };
  const { data, error } = useLoad(
    () => get(`corpora/${corpus.id}/documents`, { ...query, ...paging, limit: PAGE_SIZE }),
    [first, corpus.revision],
  );
  const deciding = useDecidingTerms(query.q ? undefined : organization, data?.items);
  if (!data)
    return html`
      <${Pending} error=${error} />
    `;

  const total = query.id?.length ?? data.total;
  const last = Math.min(first + PAGE_SIZE, total);
  const turn = (next) => (event) => {
    event.currentTarget.closest(".documents").scrollIntoView({ block: "start" });
    setCursors(next);
  };
  return html`
    <p class="total muted" role="status">
      ${total ? counted(total, "document") : "No document matches."}
    </p>
    <ul>
      ${data.items.map(
        (document, index) => html`
          <${Document}
            key=${document.id}
            document=${document}
            organization=${organization}
            terms=${query.q?.split(/\s+/) ?? deciding[index]}
            named=${!query.cluster}
            ...${display}
          />
        `,
      )}
    </ul>
    ${
      total > PAGE_SIZE &&
      html`
        <nav class="pager" aria-label="Pages">
          <button disabled=${!first} onClick=${turn(cursors.slice(0, -1))}>Previous</button>
          <span class="muted">${count(first + 1)}–${count(last)} of ${count(total)}</span>
          <button disabled=${last >= total} onClick=${turn([...cursors, data.next])}>Next</button>
        </nav>
      `
    }
  `;
}

/** The documents that match a query of the API. `judge` adds verdicts, and `fields` their columns. */
export const Documents = (props) => html`
  <div class="documents"><${Pages} key=${JSON.stringify(props.query)} ...${props} /></div>
`;
