// Calls to the server.

const [FIRST_POLL_MS, POLL_MS] = [10, 120];

export async function call(path, body, method = body === undefined ? "GET" : "POST") {
  const raw = body instanceof Blob;
  const headers = body === undefined ? {} : { "Content-Type": raw ? "application/octet-stream" : "application/json" };
  const response = await fetch(path, { method, headers, body: raw ? body : JSON.stringify(body) }).catch(() => {
    throw new Error("skimreel is not answering. Start skimreel serve again.");
  });
  if (response.ok) return response.json();
  const json = response.headers.get("Content-Type")?.includes("json");
  throw new Error(json ? (await response.json()).error : await response.text());
}

export const cancelJob = (job) => call(`api/jobs/${job.id}`, undefined, "DELETE");

// Runs one job at a time: starting another, or `cancel`, makes the one before give null.
export class Slot {
  #turn = 0;

  cancel() {
    this.#turn++;
  }

  async run(path, body, onProgress = () => {}) {
    const turn = ++this.#turn;
    onProgress(null);
    let job = await call(path, body);
    for (let pause = FIRST_POLL_MS; job.state === "running" && turn === this.#turn; pause *= 1.3) {
      onProgress(job.progress);
      await new Promise((wake) => setTimeout(wake, Math.min(pause, POLL_MS)));
      job = await call(`api/jobs/${job.id}`);
    }
    if (turn !== this.#turn)
      return cancelJob(job).then(
        () => null,
        () => null,
      );
    if (job.error) throw new Error(job.error);
    return job;
  }
}
