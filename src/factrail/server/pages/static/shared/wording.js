// The library's advice is for the command line. This gives the advice that holds in a browser.

// Most patterns name an option or a command. The whole sentence that holds it is replaced.
const ADVICE = [
  [/--max-answer-chars/, "Check it in shorter parts."],
  [/--max-evidence-chars/, "Use fewer or shorter passages, or add the document on the Knowledge page."],
  [
    /--max-request-bytes|FACTRAIL_MAX_\w+_MB/,
    "Send less at a time, or ask whoever runs the server for a higher limit.",
  ],
  [/max_depth/, "It is nested too deeply to be read."],
  [/^If all of it is UTF-16/, ""],
  [/holds the results of another job/, "The server's settings have changed since it began."],
  [/--encoding/, "Save it as UTF-8 (in Excel: CSV UTF-8), and choose it again."],
  [/multilingual model with --model/, "This server's model reads English only."],
  [/--format documents|--llm\b/, ""],
  [/factrail evaluate grounding/, "Choose the Grounding benchmark, which uses the labels, and upload it there."],
  [/--no-create-negatives|--negatives-llm/, 'Give each row a wrong answer, in a column headed "incorrect_answer".'],
  [/(?:with|with:) factrail kb add/, "Add some on the Knowledge page."],
  [/corpus for this exam with --kb/, "Add a corpus on the Knowledge page, and choose a solver that uses your facts."],
  [/--solver-timeout/, "Check that it is working, and then try again."],
  [/with --resume/, "Put that back, or start a new run."],
  [/factrail runs resume/, "Start a new run, or resume it where it was started."],
  [/^Wait for one, or cancel it/, "Wait for one, or cancel it on the Runs page."],
  [/--overwrite/, 'Choose "Check all again".'],
  [/factrail data get/, "It is not on this server yet. Whoever runs the server can download it."],
  [/factrail calibrate/, "Ask whoever runs the server to calibrate it again."],
  [/--replaces|kb (?:add|edit|retract|sources) --/, ""],
  [/\/v1\/(?:benchmarks|kb\/sources) lists/, "Reload the page to see what there is now."],
];
const LANGUAGES = new Intl.DisplayNames("en", { type: "language" });

export function forBrowser(message) {
  const advised = (sentence) => ADVICE.find(([pattern]) => pattern.test(sentence))?.[1] ?? sentence;
  const sentences = message
    .replace(/^messages\[(\d+)\]/, (_, place) => `Message ${Number(place) + 1}`)
    .replace(/ ?\((?:Connect|Read|Write|RemoteProtocol)Error\)/, "")
    .replace(/(?<=is not valid JSON) \(.*, at (?:line|column) [^)]*\)/, "")
    .replace(/(?<=^The knowledge base) .+(?= has no facts)/, "")
    .replace(/(?<=since change \d+, )fact \d+/, "one of its facts")
    .replace(/^Fact \d+ is already/, "This fact is already")
    .replace(/the run started with facts \d+, and now it is \d+/, "the knowledge base has changed")
    .replace(/its language code seems to be ([a-z]{2,3})\b/, (_, code) => `it may be ${LANGUAGES.of(code)}`)
    .split(/(?<=\.) (?=[A-Z/])/);
  return sentences.map(advised).filter(Boolean).join(" ").trim();
}

/** A verdict's warning, with a claim's words in place of its offset. */
export function aboutClaims(warning, claims) {
  return warning.replace(/^The claim at character (\d+)/, (whole, start) => {
    const claim = claims.find((each) => each.start === Number(start));
    return claim ? `“${claim.text}”` : "A claim";
  });
}
