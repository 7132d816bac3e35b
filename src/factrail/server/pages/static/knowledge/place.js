// Where a fact came from, in the words of `Fact.place`.

export function placeOf({ source, position, change, is_edit: isEdit }) {
  if (source === null && !change) return "not stored yet";
  if (source === null) return `${isEdit ? "edit" : "added"} in change ${change}`;
  return position ? `${source}, ${position}` : source;
}

export const aboutFact = (fact) => [fact.context, placeOf(fact)].filter(Boolean).join(" · ");
