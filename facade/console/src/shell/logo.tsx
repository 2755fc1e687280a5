export function Logo() {
  const icon = document.querySelector<HTMLLinkElement>("link[rel=icon]");
  return <img class="logo" src={icon?.href} alt="" />;
}
