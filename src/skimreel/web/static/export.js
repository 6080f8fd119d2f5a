// The export dialog.

import { Slot } from "./api.js";
import { $, make, progressText } from "./dom.js";
import { reel } from "./reel.js";

const exporting = new Slot();

function say(text, failed = false) {
  $("export-status").textContent = text;
  $("export-status").classList.toggle("error", failed);
}

$("export-form").onsubmit = async (event) => {
  event.preventDefault();
  $("export-start").disabled = true;
  say("Finding the true cuts…");
  try {
    const asked = {
      ...(await reel.toExport()),
      format: $("format").value,
      pad: Number($("pad").value),
      fps: $("fps").value || null,
    };
    const job =
      $("export").open && (await exporting.run("api/export", asked, (progress) => say(progressText(progress))));
    if (!job) return;
    make("a", { href: `api/download/${job.result}`, download: "" }).click();
    say(["Done. It is in your downloads.", asked.estimated, ...job.notices].filter(Boolean).join("\n"));
  } catch (error) {
    say(error.message, true);
  } finally {
    $("export-start").disabled = false;
  }
};
$("export-open").onclick = () => (say(""), $("export").showModal());
$("export-close").onclick = () => $("export").close();
$("export").onclose = () => exporting.cancel();
