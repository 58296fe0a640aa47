// Texts: paragraphs are made up, split, searched and wrapped.
const SYLLABLES = ["ka", "lo", "mim", "a", "ten", "net", "ol", "u"];

/** @param {number} seed */
function makeWord(seed) {
  let word = "";
  for (let left = seed % 3, rest = seed; left >= 0; left--, rest >>= 3) word += SYLLABLES[rest % 8];
  return word;
}

/** @param {number} seed */
function paragraph(seed) {
  const words = [];
  while (words.length < 100) {
    seed = (seed * 16807) % 2147483647;
    words.push(makeWord(seed));
  }
  return words.join(" ");
}

/** @param {string} word */
function isPalindrome(word) {
  for (let low = 0, high = word.length - 1; low < high; low++, high--) if (word[low] !== word[high]) return false;
  return true;
}

/** @param {string[]} words @param {number} width */
function wrap(words, width) {
  const lines = [];
  let line = "";
  for (const word of words) {
    const capitalized = word[0].toUpperCase() + word.slice(1);
    if (line === "") {
      line = capitalized;
    } else if (line.length + word.length < width) {
      line += " " + capitalized;
    } else {
      lines.push(line);
      line = capitalized;
    }
  }
  lines.push(line);
  return lines;
}

const paragraphs = Number(process.argv[2]);
let palindromes = 0, vowels = 0, letters = 0, lastLine = "";
for (let start = 1; start <= paragraphs; start++) {
  const words = paragraph(start).replaceAll("tenten", "twenty").split(" ");
  palindromes += words.filter(isPalindrome).length;
  for (const line of wrap(words, 60)) {
    vowels += line.match(/[aeiou]/g)?.length ?? 0;
    letters += line.length;
    lastLine = line;
  }
}
console.log(`${palindromes} palindromes, ${vowels} small vowels, ${letters} characters`);
console.log(lastLine.toUpperCase());
