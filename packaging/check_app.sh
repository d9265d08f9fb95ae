#!/usr/bin/env bash
# PyInstaller can succeed and still leave a broken app, so use it. The arguments are the command that starts it.
# It works in the current folder, and needs a display. With xdotool, it also works the window.
set -euo pipefail
losslab() { "${app[@]}" "$@"; }
app=("$@")
home=${APP_HOME:-$PWD/home} # where the app keeps its files
export LOSSLAB_HOME=$home

losslab report cat-car-frog | grep -F '= 5.27'
echo '{"scores": [[1, 2], [0, 3]], "y": [0, 1], "view": {"contour": true}}' > 场景.losslab
for format in png svg pdf; do
    losslab render 场景.losslab --out "page.$format"
    test -s "page.$format"
done
has_font() { grep -aq "/FontName */[A-Z+]*$2" "$1" || { echo "$1 is not set in $2: its text may be boxes." >&2 && exit 1; }; }
has_font page.pdf Inter
for page in classifier regularization landscape gradients optimizers images; do
    losslab render iris --page "$page" --language zh --out page.png
done
losslab train digits --features hog | grep -F 'Accuracy'
printf 'a,b,label\n1,2,x\n2,1,y\n3,5,x\n4,0,y\n' > table.csv
losslab data table.csv --json | grep -F '"examples": 4'
mkdir -p pictures/a pictures/b
for name in a/1 a/2 b/1 b/2; do cp page.png "pictures/$name.png"; done
losslab data pictures --json | grep -F '"examples": 4' > /dev/null
losslab worksheet --out 练习.pdf --language zh
has_font 练习.pdf LossLabHans
test "$(wc -c < 练习-key.pdf)" -gt 200000 # its formulas are outlines; without them it is far smaller
cat > softmax.py << 'END'
from builtins import range
from random import shuffle
import numpy as np
def softmax_loss_vectorized(W, X, y, reg):
    scores = X @ W - (X @ W).max(axis=1, keepdims=True)
    log_p = scores - np.log(np.exp(scores).sum(axis=1, keepdims=True))
    right = np.eye(W.shape[1])[y]
    return -(right * log_p).sum() / len(y) + reg * (W * W).sum(), X.T @ (np.exp(log_p) - right) / len(y) + 2 * reg * W
END
losslab check softmax.py

"${app[@]}" open --in-window fashion-mnist &
window=$!
trap 'pkill -P $window || true; kill $window 2> /dev/null || true' EXIT
has_written() { grep -rqs -- "$1" "$home"; }
eventually() {
    for _ in $(seq 120); do
        "$@" && return
        sleep 0.5
    done
    echo "The window never came to: $*" >&2
    exit 1
}
if command -v xdotool > /dev/null; then
    id=$(timeout 60 xdotool search --sync --onlyvisible --name 'Fashion-MNIST.*LossLab')
    xdotool windowfocus --sync "$id" key ctrl+r
    eventually has_written '"steps": 1500' # the draft of the trained scene
    for key in ctrl+{1..7} ctrl+l Escape; do
        xdotool key "$key"
        sleep 1
    done
    windows() { xdotool search --onlyvisible --name '' | wc -l; } # Help's title depends on the language
    before=$(windows)
    more_windows() { test "$(windows)" -gt "$before"; }
    xdotool key F1
    eventually more_windows
    eventually has_written welcomed
else
    sleep 15
fi
kill -0 $window
if [ -s "$home/losslab.log" ]; then
    cat "$home/losslab.log"
    exit 1
fi
echo "The frozen app works."
