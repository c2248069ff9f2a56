import { Documents } from "../components/documents.js";
import { OrganizationSelect, Select } from "../components/pickers.js";
import { covers, findCluster } from "../lib/lineage.js";
import { amended, go } from "../lib/router.js";
import { html } from "../lib/ui.js";
import { useWorkspace } from "../lib/workspace.js";

export function Search({ route, organization }) {
  const { corpus } = useWorkspace();
  const cluster = findCluster(organization, route.cluster)?.id;
  // Naming an organization leaves out the documents that it has no rows for.
  const labelled = cluster || (organization && covers(organization, corpus));
  const query = {
    q: route.q,
    organization: labelled ? organization.id : undefined,
    cluster,
  };
  return html`
    <main class="page narrow stack">
      <header class="line">
        <h1 class="grow">${route.q ? `Documents with “${route.q}”` : "All documents"}</h1>
        ${
          organization &&
          html`
            <${OrganizationSelect}
              label="Organization"
              value=${organization.id}
              onChange=${(id) => go(amended({ organization: id, cluster: null }))}
            />
            <${Select}
              label="Cluster"
              blank="Every cluster"
              options=${organization.clusters}
              value=${cluster}
              onChange=${(id) => go(amended({ cluster: id }))}
            />
          `
        }
      </header>
      <div class="card padded"><${Documents} judge fields query=${query} /></div>
    </main>
  `;
}
