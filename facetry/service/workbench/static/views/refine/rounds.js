import { post } from "../../lib/api.js";
import { choose } from "../../lib/lineage.js";
import { amended, currentRoute, go } from "../../lib/router.js";
import { useWorkspace } from "../../lib/workspace.js";

export function openVersion(version) {
  choose(version);
  go(amended({ organization: version.id }));
}

/** Calls a route that makes a child of the organization, and shows the child once it is made. */
export function useRound(organization, route = "feedback") {
  const { finish } = useWorkspace();
  return async (request) => {
    const before = currentRoute();
    const child = await finish(await post(`organizations/${organization.id}/${route}`, request));
    const now = currentRoute();
    if (now.corpus === before.corpus && now.organization === before.organization) {
      go(amended({ organization: child }));
    }
  };
}
