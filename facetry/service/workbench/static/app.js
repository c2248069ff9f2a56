import { Problem, TopBar } from "./components/basics.js";
import { KeyPrompt } from "./components/key-prompt.js";
import { Toast } from "./components/toast.js";
import { useRoute } from "./lib/router.js";
import { html, render, useErrorBoundary } from "./lib/ui.js";
import { Corpus } from "./views/corpus.js";
import { Home } from "./views/home.js";

function App() {
  const route = useRoute();
  const [crash] = useErrorBoundary((error) => console.error(error));
  if (crash) {
    const message = `The page failed (${crash.message}). Reload it; your results are stored.`;
    return html`
      <${TopBar} />
      <main class="page"><${Problem} error=${{ message }} /></main>
    `;
  }
  return html`
    ${
      route.corpus
        ? html`
            <${Corpus} key=${route.corpus} route=${route} />
          `
        : html`
            <${Home} />
          `
    }
    <${KeyPrompt} />
    <${Toast} />
  `;
}

render(
  html`
    <${App} />
  `,
  document.getElementById("app"),
);
