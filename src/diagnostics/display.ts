/** Turns the compiler's byte strings into text that is safe to show. */
import { latin1Bytes, latin1Text, utf8Bytes, utf8Text } from "#host";

const PLAIN_TEXT = /^[ -~]*$/;
const UTF8_SEQUENCES = /(?:[\xc2-\xdf][\x80-\xbf]|[\xe0-\xef][\x80-\xbf]{2}|[\xf0-\xf4][\x80-\xbf]{3})+/g;

/** Decodes the UTF-8 in a byte string. Other characters stay, so a message may mix bytes with real text. */
export function decodeBytes(text: string): string {
  return text.replace(UTF8_SEQUENCES, (bytes) => utf8Text(latin1Bytes(bytes)));
}

/** The UTF-8 of `text`, one character per byte. */
export function encodeBytes(text: string): string {
  return latin1Text(utf8Bytes(text));
}

/** Spells out whatever would move a terminal's cursor, change its state or reorder the line. */
export function escapeControls(text: string): string {
  // Compiling the classes below takes a part of a small build that shows.
  if (PLAIN_TEXT.test(text)) return text;
  return text.replace(/[\p{Cc}\p{Bidi_Control}\p{Zl}\p{Zp}]/gu, (control) => {
    const code = control.charCodeAt(0).toString(16).padStart(2, "0");
    return code.length === 2 ? `\\x${code}` : `\\u${code.padStart(4, "0")}`;
  });
}

const MAX_MESSAGE_LENGTH = 2000;

/** A message may quote a name or a literal of any length. */
export function messageText(text: string): string {
  if (text.length <= MAX_MESSAGE_LENGTH) return decodeBytes(text);
  return decodeBytes(`${text.slice(0, MAX_MESSAGE_LENGTH - 200)} ... ${text.slice(-200)}`);
}

/** The columns that a terminal gives to `text`: none for a combining mark, two for East Asian scripts and emoji. */
export function displayWidth(text: string): number {
  if (PLAIN_TEXT.test(text)) return text.length;
  const wide =
    /[\p{sc=Han}\p{sc=Hiragana}\p{sc=Katakana}\p{sc=Hangul}\p{Emoji_Presentation}\u3000-\u303f\uff01-\uff60]/u;
  let width = 0;
  for (const character of text) {
    if (!/[\p{M}\p{Cf}]/u.test(character)) width += wide.test(character) ? 2 : 1;
  }
  return width;
}
