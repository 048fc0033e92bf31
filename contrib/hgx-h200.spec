# A contract for HGX H200 nodes with a 400G rail for each GPU, for gpusol check --spec and
# gpusol compare --spec. Put in what was ordered. gpusol's own limits hold as well.

gpus     = 8
model    = H200
driver   = 580.*
# vbios  = 96.00.*
nics     = 8
nic-rate = 400G
burn-in  = 10m

# Of each GPU. A copy counts its reads and its writes.
limit.copy     = 4200 GB/s
limit.upload   = 45 GB/s
limit.download = 45 GB/s
limit.fp64     = 30 TFLOP/s
limit.bf16     = 800 TFLOP/s
limit.burn-in  = 600 TFLOP/s

# Between the GPUs. The all-reduce needs NCCL.
limit.peer     = 330 GB/s
