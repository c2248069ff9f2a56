import { ClusterName, Icon, Notices, tint } from "../../components/basics.js";
import { OrganizationSelect } from "../../components/pickers.js";
import { reporting } from "../../components/toast.js";
import { count, counted, percent } from "../../lib/format.js";
import { useShortcuts } from "../../lib/hooks.js";
import { covers, findCluster, newestChildOf, parentOf } from "../../lib/lineage.js";
import { go, link } from "../../lib/router.js";
import { html } from "../../lib/ui.js";
import { useWorkspace } from "../../lib/workspace.js";
import { ExportButton } from "../export.js";
import { ClusterDetail } from "./cluster.js";
import { AddCluster, RenameOrganization } from "./edits.js";
import { History } from "./history.js";
import { ReviewQueue } from "./review.js";
import { openVersion, useRound } from "./rounds.js";

function Toolbar({ organization }) {
  const [parent, child] = [parentOf(organization), newestChildOf(organization)];
  const undo = () => parent && openVersion(parent);
  const redo = () => child && openVersion(child);
  useShortcuts({ "mod+z": undo, "mod+shift+z": redo });
  return html`
    <header class="toolbar">
      <${OrganizationSelect}
        class="title"
        label="Organization"
        value=${organization.id}
        onChange=${(id) => go(link({ view: "refine", organization: id }))}
      />
      <${RenameOrganization} organization=${organization} />
      <span class="grow" />
      <button disabled=${!parent} title="Ctrl+Z" onClick=${undo}>
        <${Icon} name="undo" />
        Undo
      </button>
      <button disabled=${!child} title="Ctrl+Shift+Z" onClick=${redo}>
        <${Icon} name="redo" />
        Redo
      </button>
      <${ExportButton} class="primary" organization=${organization} />
    </header>
  `;
}

function ClusterList({ organization, current }) {
  const { id, clusters, n_unassigned } = organization;
  const to = (place) => link({ view: "refine", organization: id, ...place });
  const largest = Math.max(1, ...clusters.map(({ size }) => size));
  const item = (cluster) => html`
    <li key=${cluster.id}>
      <a
        href=${to({ cluster: cluster.id })}
        aria-current=${cluster === current}
        style=${{ ...tint(cluster), "--share": percent(cluster.size / largest) }}
      >
        <${ClusterName} cluster=${cluster} />
        <span class="size">${count(cluster.size)}</span>
      </a>
    </li>
  `;
  return html`
    <nav class="pane clusters stack" aria-label="Clusters">
      <a class="review-link" href=${to({ review: 1 })} aria-current=${!current}>
        <b>Review queue</b>
        <small>Judge the doubtful ones first</small>
      </a>
      <h2 class="caption">${counted(clusters.length, "cluster")}</h2>
      <ul class="menu sized">
        ${clusters.map(item)}
      </ul>
      ${
        n_unassigned > 0 &&
        html`
          <p class="muted">${counted(n_unassigned, "document")} in no cluster</p>
        `
      }
      <${AddCluster} organization=${organization} />
    </nav>
  `;
}

function Outdated({ organization }) {
  const { corpus } = useWorkspace();
  const extend = useRound(organization, "extend");
  if (covers(organization, corpus)) return null;
  const button = html`
    <button class="link" onClick=${reporting(() => extend({}))}>Sort any new documents</button>
  `;
  return html`
    <${Notices}
      notices=${[
        html`
          The corpus has changed since this was made. ${button}
        `,
      ]}
    />
  `;
}

export function Refine({ route, organization }) {
  const cluster = route.review
    ? undefined
    : (findCluster(organization, route.cluster) ?? organization.clusters[0]);
  return html`
    <${Toolbar} organization=${organization} />
    <main class="refine">
      <${ClusterList} organization=${organization} current=${cluster} />
      <section class="pane detail stack" key=${`${organization.id} ${cluster?.id}`}>
        <${Outdated} organization=${organization} />
        ${
          cluster
            ? html`
                <${ClusterDetail} organization=${organization} cluster=${cluster} />
              `
            : html`
                <${ReviewQueue} organization=${organization} />
              `
        }
      </section>
      <${History} organization=${organization} />
    </main>
  `;
}
