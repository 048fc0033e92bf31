#!/bin/bash
# Creates the manifests of contrib/kubernetes on an API server of its own, on the loopback. That
# has no nodes, so no pod runs. Needs etcd, kube-apiserver, kubectl and openssl.
set -euo pipefail

manifests=$(realpath "$(dirname "$0")/../../contrib/kubernetes")
work=$(mktemp -d)
servers=()
trap 'kill -KILL "${servers[@]}" || true; rm -rf "$work"' EXIT
cd "$work"

# Below the ports that Linux gives to clients.
port=$((20000 + RANDOM % 10000))
token=$(openssl rand -hex 16)
echo "$token,admin,admin,system:masters" >tokens
openssl ecparam -genkey -name prime256v1 -noout -out accounts.key

store=http://127.0.0.1:$((port + 1))
peers=http://127.0.0.1:$((port + 2))
etcd --data-dir etcd --listen-client-urls "$store" --advertise-client-urls "$store" \
	--listen-peer-urls "$peers" --initial-advertise-peer-urls "$peers" \
	--initial-cluster "default=$peers" &>etcd.log &
servers+=($!)
kube-apiserver --etcd-servers "$store" --bind-address 127.0.0.1 --secure-port $port \
	--advertise-address 127.0.0.1 --endpoint-reconciler-type none --cert-dir certificates \
	--token-auth-file tokens --authorization-mode RBAC --service-cluster-ip-range 10.0.0.0/24 \
	--service-account-key-file accounts.key --service-account-signing-key-file accounts.key \
	--service-account-issuer gpusol &>apiserver.log &
servers+=($!)
disown -a

# Never the user's own cluster.
k() {
	kubectl --kubeconfig /dev/null --cache-dir cache --server "https://127.0.0.1:$port" \
		--certificate-authority certificates/apiserver.crt --token "$token" "$@"
}

create() {
	k create --validate=strict --warnings-as-errors "$@"
}

until k get --raw /readyz &>/dev/null && k get namespace default kube-system &>/dev/null; do
	if ! kill -0 "${servers[@]}" || ((SECONDS > 120)); then
		tail etcd.log apiserver.log
		exit 1
	fi
	sleep 0.5
done

# What a cluster's controllers and NVIDIA's operator would have made.
k create serviceaccount default
create -f - <<<'{apiVersion: node.k8s.io/v1, kind: RuntimeClass, metadata: {name: nvidia},
  handler: nvidia}'
k label namespace default kube-system pod-security.kubernetes.io/warn=restricted

# refuses FILE SED-SCRIPT WORDS: the server must find this mistake, or its consent means nothing.
refuses() {
	if sed "$2" "$manifests/$1" | create --dry-run=server -f - &>refusal ||
		! grep -F "$3" refusal; then
		echo "$1 after $2 was not refused with '$3': $(cat refusal)"
		exit 1
	fi
}

refuses job.yaml s/backoffLimit/backofLimit/ 'unknown field "spec.backofLimit"'
refuses job.yaml s/spec.nodeName/spec.node/ 'field label not supported'
refuses init-container.yaml 's/mountPath:/mountpath:/' 'unknown field'
refuses node-problem-detector.yaml 's/runAsNonRoot: true/runAsNonRoot: false/' PodSecurity

create -f "$manifests"
k auth can-i patch nodes --subresource status --all-namespaces \
	--as system:serviceaccount:kube-system:gpusol-detector
k auth can-i get nodes --all-namespaces --as system:serviceaccount:kube-system:gpusol-detector

# The plug-in must find a failure in what a real server says of a node.
create -f - <<<'{apiVersion: v1, kind: Node, metadata: {name: n1}}'
k patch node n1 --subresource status --patch '{"status": {"conditions": [
  {"type": "Ready", "status": "True", "message": "kubelet is ready"},
  {"type": "GPUProblem", "status": "True", "reason": "GPUCheckFailed", "message": "fail: GPU 1"}]}}'
k get --raw '/api/v1/nodes/n1?pretty=false' >node
echo 'cat node' >curl
chmod +x curl
sed 's|/usr/local/bin/gpusol|false|' "$manifests/gpusol-detector-plugin" >plugin
[ "$(PATH=$work:$PATH TMPDIR=$work NODE_NAME=n1 sh plugin 2>/dev/null)" = "fail: GPU 1" ]
k version
