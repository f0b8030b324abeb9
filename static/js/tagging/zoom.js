// A dialog in which the picture fills the window, and is magnified where it is clicked.

export function enableZoom(opener, dialog, magnifyButton) {
  const picture = dialog.querySelector("img");
  const frame = picture.parentElement;

  function magnify(on, x = 0.5, y = 0.5) {
    magnifyButton.ariaPressed = dialog.classList.toggle("magnified", on);
    frame.scrollTo(
      x * frame.scrollWidth - frame.clientWidth / 2,
      y * frame.scrollHeight - frame.clientHeight / 2,
    );
  }
  const isMagnified = () => dialog.classList.contains("magnified");

  opener.addEventListener("click", () => {
    picture.src = opener.querySelector("img").src;
    dialog.showModal();
    magnify(false);
  });
  magnifyButton.addEventListener("click", () => magnify(!isMagnified()));
  picture.addEventListener("click", ({ offsetX, offsetY }) =>
    magnify(!isMagnified(), offsetX / picture.clientWidth, offsetY / picture.clientHeight),
  );
}
