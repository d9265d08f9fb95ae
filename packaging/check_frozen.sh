#!/usr/bin/env bash
# PyInstaller can succeed and still leave a broken app, so run it. Needs a display and xdotool.
set -euo pipefail
app=$(realpath "${1:-dist/losslab/losslab}")
scratch=$(mktemp -d)
export LOSSLAB_HOME=$scratch
cd "$scratch"

"$app" report cat-car-frog | grep -F '= 5.27'
echo '{"scores": [[1, 2], [0, 3]], "y": [0, 1], "view": {"contour": true}}' > scene.json
for format in png svg pdf; do
    "$app" render scene.json --out "page.$format"
    test -s "page.$format"
done
for page in classifier regularization landscape gradients optimizers images; do
    "$app" render iris --page "$page" --language zh --out page.png
done
"$app" train digits --features hog | grep -F 'Accuracy'
printf 'a,b,label\n1,2,x\n2,1,y\n3,5,x\n4,0,y\n' > table.csv
"$app" data table.csv --json | grep -F '"examples": 4'
printf 'def svm_loss_naive(W, X, y, reg):\n    return 0.0, 0 * W\n' > stub.py
{ "$app" check stub.py || true; } | grep -i 'not implemented'

"$app" &
window=$!
trap 'kill $window; rm -rf "$scratch"' EXIT
timeout 30 xdotool search --sync --onlyvisible --name 'LossLab' > /dev/null
sleep 2
kill -0 $window
if [ -s losslab.log ]; then
    cat losslab.log
    exit 1
fi
echo "The frozen app opens."
