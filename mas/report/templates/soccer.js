(() => {
  const figure = document.getElementById("soccer"), data = dataOf(figure);
  const cell = Math.floor(440 / Math.max(data.width, data.height)), post = 12;
  const width = cell * data.width, height = cell * data.height, context = surface(figure, width + 2 * post, height);
  const colours = ["#0072b2", "#d55e00"];
  const centre = ([x, y]) => [post + cell * (x + 0.5), cell * (y + 0.5)];

  function drawField() {
    context.clearRect(0, 0, width + 2 * post, height);
    for (let x = 0; x < data.width; x++) {
      for (let y = 0; y < data.height; y++) {
        context.fillStyle = (x + y) % 2 ? "#e3f0e6" : "#d6e9db";
        context.fillRect(post + cell * x, cell * y, cell, cell);
      }
    }
    colours.forEach((colour, side) => {
      context.fillStyle = colour;
      context.fillRect(side * (width + post), cell * data.goal[0], post, cell * data.goal.length);
    });
  }

  player(figure, data.steps.length, 0, (frame) => {
    const step = data.steps[frame];
    drawField();
    step.squares.forEach((square, side) => {
      const [x, y] = centre(square);
      disc(context, x, y, 0.32 * cell, colours[side]);
      Object.assign(context, { fillStyle: "white", font: `600 ${0.3 * cell}px system-ui, sans-serif` });
      context.fillText("CP"[side], x, y + 1);
      if (side !== step.holder) return;
      const ball = [x + (side ? 0.29 : -0.29) * cell, y + 0.24 * cell];
      disc(context, ...ball, 0.13 * cell, "#1f2933");
      disc(context, ...ball, 0.105 * cell, "white");
    });
    figure.querySelector(".key").textContent = step.end ? `${step.text}. ${step.end}.` : step.text;
    return `game ${step.game}`;
  }, (frame) => (data.steps[frame].end ? 1400 : 450));
})();
