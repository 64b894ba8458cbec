// The numbers of a network, as qttt stores and rounds them.

function decoded(name, Type) {
  const bytes = Uint8Array.from(atob(data.arrays[name]), (letter) => letter.charCodeAt(0));
  return new Type(bytes.buffer);
}

const rounded = (value) => Math.round(value * 10 ** data.decimals) / 10 ** data.decimals;
