// Calls `task` until it succeeds, and waits twice as long after each failure.
function retry(task, attempts, delay, done) {
  task(function (error, result) {
    if (!error || attempts <= 1) {
      done(error, result);
      return;
    }
    setTimeout(delay, function () {
      retry(task, attempts - 1, delay * 2, done);
    });
  });
}

module.exports = retry;
