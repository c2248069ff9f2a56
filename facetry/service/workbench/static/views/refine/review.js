import { ClusterName, Empty, Pending, tint } from "../../components/basics.js";
import { useDecidingTerms } from "../../components/documents.js";
import { MarkedText } from "../../components/marked-text.js";
import { get, getMade } from "../../lib/api.js";
import { useDraft } from "../../lib/draft.js";
import { useLoad, useShortcuts } from "../../lib/hooks.js";
import { findCluster } from "../../lib/lineage.js";
import { html, useState } from "../../lib/ui.js";
import { useWorkspace } from "../../lib/workspace.js";

const DOCUMENTS_PER_TERM = 3; // A keyword or a person is asked about after this many documents.
const N_DIGITS = 9;
const QUESTIONS = {
  document: "Does this document belong in",
  keyword: "Does this word describe",
  person: "Does this person belong with",
};

/** Each question is an item of feedback that lacks its verdict. */
async function loadQuestions(corpus, organization) {
  const review = await getMade(`organizations/${organization.id}/review`);
  const id = review.documents.map((document) => document.id);
  const { items } = id.length
    ? await get(`corpora/${corpus.id}/documents`, { id, limit: id.length })
    : { items: [] };
  const texts = new Map(items.map((document) => [document.id, document.text]));
  const spaced = (list, gap, toQuestion) =>
    list.map((entry, index) => ({ rank: (index + 1) * gap, ...toQuestion(entry) }));
  return [
    ...spaced(review.documents, 1, ({ id, cluster, alternative, snippet }) => ({
      item: { type: "document", document: id, cluster: cluster ?? alternative },
      document: { id, cluster: cluster ?? alternative, text: texts.get(id) ?? snippet },
      alternative,
    })),
    ...spaced(review.keywords, DOCUMENTS_PER_TERM, ({ cluster, term }) => ({
      item: { type: "keyword", cluster, term },
    })),
    ...spaced(review.people, DOCUMENTS_PER_TERM, ({ cluster, person }) => ({
      item: { type: "person", cluster, person },
    })),
  ]
    .filter(({ item }) => item.cluster)
    .sort((a, b) => a.rank - b.rank);
}

function Question({ organization, question, terms, onAnswer, onStep }) {
  const { item, document, alternative } = question;
  const draft = useDraft(organization);
  const cluster = findCluster(organization, item.cluster);
  const verdict = draft.verdictOn(item);
  // A digit always means the same cluster, unless there are too many for that.
  const { clusters } = organization;
  const likeliest = clusters.toSorted((a, b) => (b.id === alternative) - (a.id === alternative));
  const targets = !document
    ? []
    : clusters.length <= N_DIGITS
      ? clusters
      : likeliest.slice(0, N_DIGITS);

  const choice = (key, label, answer) => ({ key, label, answer: { ...item, ...answer } });
  const verdicts = [choice("y", "Yes", { belongs: true }), choice("n", "No", { belongs: false })];
  const moves = targets.map((target, index) =>
    choice(
      `${index + 1}`,
      html`
        <${ClusterName} cluster=${target} />
      `,
      {
        cluster: target.id,
        belongs: true,
      },
    ),
  );
  const keys = [...verdicts, ...moves].map(({ key, answer }) => [key, () => onAnswer(answer)]);
  useShortcuts({ ...Object.fromEntries(keys), arrowright: () => onStep(1) });

  const button = ({ key, label, answer }) => html`
    <button
      aria-pressed=${verdict?.cluster === answer.cluster && verdict.belongs === answer.belongs}
      aria-keyshortcuts=${key}
      onClick=${() => onAnswer(answer)}
    >
      <kbd aria-hidden="true">${key}</kbd>
      ${label}
    </button>
  `;
  return html`
    <div class="question stack" style=${tint(cluster)}>
      <div class="stack" aria-live="polite">
        <h2>
          ${QUESTIONS[item.type]}
          <${ClusterName} cluster=${cluster} />
          ?
        </h2>
        <div class="subject" data-document=${document?.id}>
          ${
            document
              ? html`
                  <${MarkedText}
                    key=${document.id}
                    text=${document.text}
                    terms=${terms}
                    length=${600}
                  />
                `
              : html`
                  <p class="word" dir="auto">${item.term ?? item.person}</p>
                `
          }
        </div>
      </div>
      <div class="actions">
        ${verdicts.map(button)}
        <button aria-keyshortcuts="ArrowRight" onClick=${() => onStep(1)}>
          <kbd aria-hidden="true">→</kbd>
          Skip
        </button>
      </div>
      ${
        moves.length > 0 &&
        html`
          <h3 class="caption">Or move it to</h3>
          <div class="actions">
            ${moves.filter(({ answer }) => answer.cluster !== item.cluster).map(button)}
          </div>
        `
      }
    </div>
  `;
}

export function ReviewQueue({ organization }) {
  const { corpus } = useWorkspace();
  const draft = useDraft(organization);
  const { data: questions, error } = useLoad(
    () => loadQuestions(corpus, organization),
    [organization.id],
  );
  const [place, setPlace] = useState();
  const documents = questions?.flatMap(({ document }) => document ?? []);
  const terms = useDecidingTerms(organization, documents);
  const at = place ?? (questions?.findLastIndex(({ item }) => draft.verdictOn(item)) ?? -1) + 1;
  const step = (by) => setPlace(Math.max(0, Math.min(at + by, questions?.length ?? 0)));
  useShortcuts({ arrowleft: () => step(-1) });
  if (!questions)
    return html`
      <${Pending} error=${error} label="Finding what is most worth a look" />
    `;

  function answer(item) {
    step(1);
    draft.add([item]);
  }
  const question = questions[at];
  return html`
    <header class="line">
      <h1 class="grow">Review queue</h1>
      <span class="muted">${Math.min(at + 1, questions.length)} of ${questions.length}</span>
      <button class="small" disabled=${!at} onClick=${() => step(-1)}>
        <kbd aria-hidden="true">←</kbd>
        Back
      </button>
    </header>
    ${
      question
        ? html`
            <${Question}
              organization=${organization}
              question=${question}
              terms=${terms[documents.indexOf(question.document)]}
              onAnswer=${answer}
              onStep=${step}
            />
          `
        : html`
            <${Empty} title="That is all for this round">
              <p>Apply your judgements, and a new queue is made.</p>
            <//>
          `
    }
  `;
}
