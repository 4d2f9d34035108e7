function scale(width, height, factor) {
  return { width: width * factor, height: height * factor };
}

// The size at which an image fits into a square, without growing.
function thumbnail({ width, height }, side) {
  const factor = Math.min(1, side / Math.max(width, height));
  return scale(height, width, factor);
}

const half = ({ width, height }) => scale(width, height, 0.5);
const retina = ({ width, height }) => scale(width, height, 2);

module.exports = { thumbnail, half, retina };
