// The server draws every page. This sends the forms, one request at a time and until each arrives,
// and presses the control whose data-key is the key that was typed.
const $ = selector => document.querySelector(selector);
const say = text => ($("#trouble").textContent = text);
let queue = Promise.resolve();
let sending = 0; // forms that the server has not yet answered
let edited = false; // whether the mark differs from the one last sent
let pause;

const later = job => (queue = queue.then(job).catch(error => say(`Not saved: ${error}`)));

async function send(url, body) {
  sending += Boolean(body);
  for (;;) {
    let why = "no connection";
    try {
      const method = body ? "POST" : "GET";
      const reply = await fetch(url, { method, body, signal: AbortSignal.timeout(20_000) });
      const text = await reply.text();
      if (reply.status === 503) why = text;
      else if (reply.status >= 500 && body) why = "the server met an error";
      else {
        sending -= Boolean(body);
        const page = new DOMParser().parseFromString(text, "text/html");
        const drawn = reply.ok || reply.status === 409;
        say(drawn ? "" : (body ? "Not saved. " : "") + (reply.status === 422 ? text : page.body.textContent));
        return drawn && { page, url: reply.url, refused: !reply.ok };
      }
    } catch {}
    say(`${body ? "Not saved yet" : "Cannot go on"}: ${why}. Trying again; keep this page open.`);
    await new Promise(done => setTimeout(done, 1000));
  }
}

function show({ page, url }) {
  const moved = url !== location.href.split("#")[0];
  $("#page").replaceWith(page.querySelector("#page"));
  document.title = page.title;
  document.body.classList.toggle("unsaved", (edited = false));
  if (moved) history.pushState(null, "", url), scrollTo(0, 0);
  $("#refused")?.focus();
}

// Only the parts that are data-live are redrawn, so that typing goes on undisturbed.
async function save() {
  if (!edited) return;
  edited = false;
  const reply = await send($("#mark").action, new URLSearchParams(new FormData($("#mark"))));
  if (!reply) return (edited = true);
  if (reply.refused) return edited ? save() : show(reply);
  for (const part of reply.page.querySelectorAll("[data-live]")) $(`#${part.id}`).replaceWith(part);
  document.body.classList.toggle("unsaved", edited);
}

function edit(wait = 0) {
  document.body.classList.toggle("unsaved", (edited = true));
  clearTimeout(pause);
  if (wait < Infinity) pause = setTimeout(() => later(save), wait);
}

// Leave a page only once its mark is saved. `where` is asked then, since a save redraws Undo.
function go(where, body) {
  const page = $("#page"), focused = document.activeElement;
  page.inert = true;
  later(async () => {
    await save();
    const reply = page.isConnected && !edited && (await send(where(), body));
    if (reply) return show(reply);
    page.inert = false;
    focused.focus();
  });
}

addEventListener("input", ({ target }) => {
  if (target.form?.id !== "mark") return;
  if (target.name === "item") $("[name=mark]").value = "";
  edit({ mark: Infinity, comment: 1500 }[target.name]);
});
addEventListener("change", ({ target }) => target.form?.id === "mark" && later(save));

addEventListener("click", event => {
  const link = event.target.closest("a"), button = event.target.closest("button[type=button]");
  const plain = !(event.ctrlKey || event.metaKey || event.shiftKey);
  if (link?.origin === location.origin && plain && !link.target && !link.hash) {
    event.preventDefault();
    go(() => link.href);
  } else if (button) {
    const { items, mark, comment, add } = button.dataset, box = $("[name=comment]");
    if (add) box.value = `${box.value}\n\n${add}`.trim();
    else {
      for (const item of document.querySelectorAll("[name=item]")) item.checked = items.split(" ").includes(item.value);
      $("[name=mark]").value = mark;
      if (box) box.value = comment ?? box.value;
    }
    button.blur();
    edit();
  }
});

addEventListener("submit", event => {
  const form = event.target;
  if (form.method !== "post") return;
  event.preventDefault();
  const action = () => (form.id === "undo" ? $("#undo") : form).getAttribute("action");
  go(action, new URLSearchParams(new FormData(form, event.submitter)));
});

addEventListener("keydown", event => {
  const { target } = event, key = event.key.toLowerCase();
  const chord = event.ctrlKey || event.metaKey || event.altKey;
  const typing = target.matches("textarea, input:not([type])");
  if (key === "escape") return target.blur();
  // After a refusal, keys that were meant for the page before it must not pass it by.
  if ($("#page").inert || $("#refused") || event.isComposing) return;
  if (key === "enter" && target.matches("[data-enter]") && !event.shiftKey) {
    return event.preventDefault(), target.form.requestSubmit();
  }
  const next = target.name === "mark" || (target.name === "comment" && chord);
  const own = typing || chord || event.repeat || (key === "enter" && target.matches("a, button, summary"));
  if (own && !(key === "enter" && next)) return;
  // The row of digits needs Shift on some keyboards.
  const wanted = /^Digit/.test(event.code) ? event.code.at(-1) : key;
  const control = [...document.querySelectorAll("[data-key]")].find(each => each.dataset.key === wanted);
  if (!control) return;
  event.preventDefault();
  if (wanted === "z") return go(() => $("#undo").action, new URLSearchParams());
  if (control.matches("textarea, input:not([type])")) return control.focus(), control.name === "mark" && control.select();
  control.click();
  if (control.matches("summary")) control.parentNode.querySelector("input:not([type]), button").focus();
});

addEventListener("popstate", () => location.reload());
addEventListener("beforeunload", event => (edited || sending) && event.preventDefault());
setInterval(() => $("#mark") && fetch(`${$("#mark").action}/hold`, { method: "POST" }).catch(() => {}), 20_000);
