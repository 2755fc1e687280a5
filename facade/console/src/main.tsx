import { effect } from "@preact/signals";
import { render } from "preact";
import { LocationProvider } from "preact-iso/router";
import { watchOutbox } from "./chat/outbox";
import { openPalette } from "./search/palette";
import { App } from "./shell/app";
import { avatars } from "./state/avatars";
import { pending, watchFleet } from "./state/fleet";
import { caller, connect } from "./state/link";
import { theme } from "./state/stored";
import { dialog } from "./ui/dialog";
import { pageTitle } from "./ui/page";

watchFleet();
watchOutbox();
avatars.watch();
connect();

effect(() => {
  document.documentElement.dataset.theme = theme.value;
});

effect(() => {
  const waiting = pending.data.value?.length;
  const title = [pageTitle.value, "Clawplane"].filter(Boolean).join(" · ");
  document.title = waiting ? `(${waiting}) ${title}` : title;
});

addEventListener("keydown", (event) => {
  if (event.key !== "k" || !(event.ctrlKey || event.metaKey)) return;
  event.preventDefault();
  if (caller.value && !dialog.value) openPalette();
});

render(
  <LocationProvider>
    <App />
  </LocationProvider>,
  document.getElementById("app") as HTMLElement,
);
