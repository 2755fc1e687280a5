import { CloudOff, X } from "lucide-preact";
import { useEffect, useRef } from "preact/hooks";
import { useLocation } from "preact-iso/router";
import { AlertBanner, CHANNELS_PATH } from "../channels/alerts";
import { dismiss, toasts } from "../state/action";
import { caller, offline, refusal } from "../state/link";
import { Button } from "../ui/buttons";
import { closeDialog, dialog } from "../ui/dialog";
import { Empty } from "../ui/states";
import { PauseBanner } from "../usage/pause";
import { Screen } from "./screens";
import { Sidebar } from "./sidebar";
import { SignIn } from "./sign-in";

export function App() {
  if (refusal.value) return <SignIn refusal={refusal.value} />;
  if (caller.value) return <Shell />;
  return (
    offline.value && (
      <Empty icon={CloudOff} title="Clawplane cannot be reached">
        <p>This page keeps trying.</p>
      </Empty>
    )
  );
}

function Shell() {
  const { path } = useLocation();
  const main = useRef<HTMLElement>(null);
  const shown = useRef(path);
  useEffect(() => {
    if (shown.current === path) return;
    shown.current = path;
    // The link that was followed is often gone, and the next Tab should go on from the new screen.
    if (document.activeElement === document.body) main.current?.focus();
  }, [path]);
  useEffect(() => addEventListener("popstate", closeDialog), []);
  return (
    <>
      <button type="button" class="skip button" onClick={() => main.current?.focus()}>
        Skip to the content
      </button>
      <Sidebar />
      <main ref={main} tabIndex={-1}>
        <OfflineBanner />
        <PauseBanner />
        {path !== CHANNELS_PATH && <AlertBanner />}
        <Screen key={path} path={path} />
      </main>
      <Overlays />
    </>
  );
}

function OfflineBanner() {
  return (
    offline.value && (
      <div class="banner bad" role="status">
        <CloudOff />
        <p>
          <strong>Clawplane cannot be reached.</strong> This may be out of date. Reconnecting…
        </p>
      </div>
    )
  );
}

function Overlays() {
  return (
    <>
      {dialog.value}
      <div class="toasts" aria-live="polite">
        {toasts.value.map((shown) => (
          <div key={shown.text} class={shown.failed ? "toast failed" : "toast"}>
            <p class="grow">{shown.text}</p>
            {shown.undo && (
              <Button onClick={() => shown.undo?.().then(() => dismiss(shown))}>Undo</Button>
            )}
            <Button tone="quiet" icon={X} label="Dismiss" onClick={() => dismiss(shown)} />
          </div>
        ))}
      </div>
    </>
  );
}
