name: marketplace
version: "1.0.0"
profile: marketplace
model-paths: [models]
