// Plays each figure.replay. A track is rows of [time, x, y]; x is null in a gap.
for (const figure of document.querySelectorAll(".replay")) {
  const data = JSON.parse(figure.querySelector("script").textContent);
  const [canvas, button, slider, clock] = ["canvas", "button", "input", "output"].map((tag) =>
    figure.querySelector(tag),
  );
  const pen = canvas.getContext("2d");
  const picture = new Image();
  const end = Math.max(...data.groups.flatMap((group) => group.tracks.map((t) => t.at(-1)[0])));
  const PLAY_MS = 15000;
  let scale, frame;

  const dot = (x, y, radius, color) => {
    pen.fillStyle = color;
    pen.beginPath();
    pen.arc(x * scale, y * scale, radius, 0, 2 * Math.PI);
    pen.fill();
  };

  const drawTrack = (track, now, color) => {
    let last = null;
    pen.beginPath();
    for (const [time, x, y] of track) {
      if (time > now) break;
      if (x !== null) pen[last ? "lineTo" : "moveTo"](x * scale, y * scale);
      last = x === null ? null : [x, y];
    }
    Object.assign(pen, { strokeStyle: color + "80", lineWidth: 2, lineJoin: "round" });
    pen.stroke();
    if (last) dot(...last, 7, color);
  };

  const draw = () => {
    const now = slider.valueAsNumber;
    pen.imageSmoothingEnabled = scale < 1;
    pen.drawImage(picture, 0, 0, canvas.width, canvas.height);
    for (const goal of data.goals) dot(...goal, 11, "#d55e00");
    for (const group of data.groups)
      for (const track of group.tracks) drawTrack(track, now, group.color);
    clock.textContent = `${Math.floor(now)} of ${Math.floor(end)} ${data.unit}`;
  };

  const pause = () => {
    cancelAnimationFrame(frame);
    frame = null;
    button.textContent = "Play";
  };

  const play = () => {
    const done = slider.valueAsNumber / end;
    const began = performance.now() - (done < 0.999 ? done : 0) * PLAY_MS;
    const tick = () => {
      const share = (performance.now() - began) / PLAY_MS;
      slider.value = share * end;
      draw();
      if (share < 1) frame = requestAnimationFrame(tick);
      else pause();
    };
    button.textContent = "Pause";
    tick();
  };

  picture.onload = () => {
    scale = 1000 / Math.max(picture.width, picture.height);
    canvas.width = picture.width * scale;
    canvas.height = picture.height * scale;
    slider.max = end;
    slider.value = end;
    slider.oninput = () => {
      pause();
      draw();
    };
    button.onclick = () => (frame ? pause() : play());
    draw();
  };
  picture.src = data.picture;
}
