import os

# As `clawplane` sets it, before gRPC is imported: uvloop forks to start a program.
os.environ["GRPC_ENABLE_FORK_SUPPORT"] = "0"
