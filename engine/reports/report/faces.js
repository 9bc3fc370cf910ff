// How the report shows a subject.
import { isNamed, label, pictureUrl, subjects } from "./data.js";
import { portrait } from "./shared/elements.js";

/** @param {number} subject */
export const tintOf = (subject) => (isNamed(subject) ? subject : null);

/**
 * The subject's portrait unless another picture is given, and their initial if the report holds none.
 * @param {number} subject
 */
export const face = (subject, picture = subjects.picture[subject]) =>
  portrait(picture ? pictureUrl(picture) : null, isNamed(subject) ? label(subject) : null, tintOf(subject));
