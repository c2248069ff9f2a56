import {
  createContext,
  html,
  useContext,
  useId,
  useLayoutEffect,
  useRef,
  useState,
} from "../lib/ui.js";
import { Icon, IconButton, Problem } from "./basics.js";

const CloseContext = createContext();

/** A modal dialog, open for as long as it is rendered. Without `onClose` it must be answered. */
export function Dialog({ title, wide, onClose, children }) {
  const element = useRef();
  const titleId = useId();
  useLayoutEffect(() => {
    element.current.showModal();
    element.current.querySelector("input, textarea, select, [type=submit]")?.focus();
  }, []);
  const close = onClose && (() => element.current?.close());
  return html`
    <dialog
      ref=${element}
      class=${wide ? "wide" : ""}
      aria-labelledby=${titleId}
      onClose=${onClose ?? (() => element.current?.showModal())}
    >
      <header>
        <h2 id=${titleId}>${title}</h2>
        ${
          close &&
          html`
            <${IconButton} icon="cross" label="Close" onClick=${close} />
          `
        }
      </header>
      <${CloseContext.Provider} value=${close}>${children}<//>
    </dialog>
  `;
}

/** A button that opens its children in a dialog. With an icon and no label it is bare. */
export function DialogButton({ label, icon, title = label, wide, children, ...button }) {
  const [open, setOpen] = useState(false);
  const onClick = () => setOpen(true);
  return html`
    ${
      label
        ? html`
            <button onClick=${onClick} ...${button}>
              ${
                icon &&
                html`
                  <${Icon} name=${icon} />
                `
              }${label}
            </button>
          `
        : html`
            <${IconButton} icon=${icon} label=${title} onClick=${onClick} ...${button} />
          `
    }
    ${
      open &&
      html`
        <${Dialog} title=${title} wide=${wide} onClose=${() => setOpen(false)}>${children}<//>
      `
    }
  `;
}

/** Hands its FormData to `onSubmit`, shows what goes wrong, and closes its dialog on success. */
export function Form({ action, danger, onSubmit, children }) {
  const close = useContext(CloseContext);
  const [{ busy, error }, setState] = useState({});
  async function submit(event) {
    event.preventDefault();
    setState({ busy: true });
    try {
      await onSubmit(new FormData(event.target));
      setState({});
      close?.();
    } catch (error) {
      setState({ error });
    }
  }
  return html`
    <form class="stack" onSubmit=${submit}>
      ${children}
      <${Problem} error=${error} />
      <footer>
        ${
          close &&
          html`
            <button type="button" onClick=${close}>Cancel</button>
          `
        }
        <button
          type="submit"
          class=${danger ? "danger" : "primary"}
          disabled=${busy}
          aria-busy=${busy}
        >
          ${action}
        </button>
      </footer>
    </form>
  `;
}
