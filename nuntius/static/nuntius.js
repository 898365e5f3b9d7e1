// Copy buttons. They stay hidden where they could not work, and the text can be selected anyway.
if (navigator.clipboard) {
  const reveal = () =>
    document.querySelectorAll("[data-copy][hidden]").forEach((button) => (button.hidden = false));
  reveal();
  document.addEventListener("htmx:afterSettle", reveal);
  document.addEventListener("click", async ({ target }) => {
    const button = target.closest("[data-copy]");
    if (!button) return;
    await navigator.clipboard.writeText(button.previousElementSibling.textContent);
    button.textContent = "Copied";
    setTimeout(() => (button.textContent = "Copy"), 2000);
  });
}
