#!/usr/bin/env node
// browser.mjs URL is a person at oidc-provider's own pages, who logs in and
// agrees to everything. With PERSON=declines they cancel. With PERSON=remote the
// browser is on another machine, so it prints the redirect that it cannot follow.
import { appendFileSync } from "node:fs";

const { PERSON: person, INTEROP_DIR: dir } = process.env;
const start = new URL(process.argv[2]);
const cookies = new Map();
const note = (line) => appendFileSync(`${dir}/browser.log`, `${line}\n`);

async function load({ url, body }) {
  if (!["127.0.0.1", "localhost"].includes(url.hostname)) throw new Error(`${url.origin} is not loopback`);
  const headers = { accept: "text/html", cookie: [...cookies.values()].join("; ") };
  const response = await fetch(url, { method: body ? "POST" : "GET", body, headers, redirect: "manual" });
  for (const cookie of response.headers.getSetCookie()) cookies.set(cookie.split("=")[0], cookie.split(";")[0]);
  note(`${response.status} ${url.origin}${url.pathname}`);
  return response;
}

// nextStep is where the person goes from a page, if anywhere.
function nextStep(url, page) {
  const cancel = page.match(/href="([^"]*\/abort)"/);
  if (person === "declines" && cancel) return { url: new URL(cancel[1], url) };
  const form = page.match(/<form[^>]* action="([^"]*)"/);
  if (!form) return undefined;
  const hidden = [...page.matchAll(/<input type="hidden" name="([^"]*)" value="([^"]*)"/g)].map((m) => m.slice(1));
  const typed = page.includes('name="login"') ? Object.entries({ login: "tester", password: "any" }) : [];
  return { url: new URL(form[1], url), body: new URLSearchParams([...hidden, ...typed]) };
}

note(`opened ${start}`);
for (let step = { url: start }, left = 20; step; left--) {
  if (left === 0) throw new Error("the pages go round in a circle");
  if (person === "remote" && step.url.origin !== start.origin) {
    console.log(step.url.href);
    break;
  }
  const response = await load(step);
  const location = response.headers.get("location");
  step = location ? { url: new URL(location, step.url) } : nextStep(step.url, await response.text());
}
