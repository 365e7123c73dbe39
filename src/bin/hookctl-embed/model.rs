//! A BERT sentence-transformer, run on the CPU.

use std::fmt::Display;
use std::fs;
use std::path::Path;

use candle_core::{DType, Device, IndexOp, Tensor};
use candle_nn::VarBuilder;
use candle_transformers::models::bert::{BertModel, Config};
use serde::Deserialize;
use tokenizers::{Tokenizer, TruncationParams};
use xxhash_rust::xxh3::Xxh3;

use crate::Failure;

pub const CONFIG: &str = "config.json";
pub const TOKENIZER: &str = "tokenizer.json";
pub const WEIGHTS: &str = "model.safetensors";
/// The one file that a model may lack.
pub const POOLING: &str = "1_Pooling/config.json";

/// Sentence models are trained on short texts, and cost grows with the square of the length.
const MAX_TOKENS: usize = 256;
/// Texts go through the model together while they stay under this many tokens with their padding.
const BATCH_TOKENS: usize = 512;
const FINGERPRINT_SAMPLE: usize = 4096;

#[derive(Default, Deserialize)]
#[serde(default)]
struct Pooling {
    /// The first token stands for the text, rather than the mean of all.
    pooling_mode_cls_token: bool,
}

pub struct Model {
    bert: BertModel,
    tokenizer: Tokenizer,
    pooling: Pooling,
    /// Differs between models whose vectors cannot be compared, whatever they are called.
    pub fingerprint: String,
}

impl Model {
    pub fn load(folder: &Path) -> Result<Self, Failure> {
        let mut hash = Xxh3::new();
        let config: Config = read(folder, CONFIG, &mut hash, parse_json)?;
        let max_length = MAX_TOKENS.min(config.max_position_embeddings);
        let tokenizer = read(folder, TOKENIZER, &mut hash, |bytes| {
            let mut tokenizer = Tokenizer::from_bytes(bytes)?;
            let truncation = TruncationParams { max_length, ..TruncationParams::default() };
            tokenizer.with_padding(None).with_truncation(Some(truncation))?;
            tokenizers::Result::Ok(tokenizer)
        })?;
        let bert = read(folder, WEIGHTS, &mut hash, |bytes| {
            let weights = VarBuilder::from_buffered_safetensors(bytes, DType::F32, &Device::Cpu)?;
            BertModel::load(weights, &config)
        })?;
        let pooling = match folder.join(POOLING).exists() {
            true => read(folder, POOLING, &mut hash, parse_json)?,
            false => Pooling::default(),
        };
        let fingerprint = format!("{:016x}", hash.digest());
        Ok(Self { bert, tokenizer, pooling, fingerprint })
    }

    /// A vector for each text, in order. Only their directions matter.
    pub fn embed(&self, texts: &[String]) -> Result<Vec<Vec<f32>>, Failure> {
        let failed = |cause: &dyn Display| {
            let hint = "choose another with `model` under [semantic] in the config";
            Failure::new(format!("the model failed: {cause}"), hint)
        };
        let mut waiting = Vec::new();
        for (position, text) in texts.iter().enumerate() {
            let encoding = self.tokenizer.encode(text.as_str(), true).map_err(|e| failed(&e))?;
            waiting.push((position, encoding.get_ids().to_vec()));
        }
        // Texts of like length share a batch, so that little is spent on padding.
        waiting.sort_by_key(|(_, tokens)| tokens.len());
        let mut done = Vec::new();
        while let Some(width) = waiting.last().map(|(_, tokens)| tokens.len().max(1)) {
            let rest = waiting.len().saturating_sub((BATCH_TOKENS / width).max(1));
            let (positions, batch): (Vec<_>, Vec<_>) = waiting.drain(rest..).unzip();
            let vectors = self.run(&batch, width).map_err(|e| failed(&e))?;
            done.extend(positions.into_iter().zip(vectors));
        }
        done.sort_by_key(|(position, _)| *position);
        Ok(done.into_iter().map(|(_, vector)| vector).collect())
    }

    fn run(&self, batch: &[Vec<u32>], width: usize) -> candle_core::Result<Vec<Vec<f32>>> {
        let padded = |cell: fn(Option<&u32>) -> u32| {
            let cells = batch.iter().flat_map(|row| (0..width).map(move |at| cell(row.get(at))));
            Tensor::from_vec(cells.collect(), (batch.len(), width), &Device::Cpu)
        };
        let tokens = padded(|token| token.copied().unwrap_or(0))?;
        let mask = padded(|token| token.is_some().into())?;
        let states = self.bert.forward(&tokens, &tokens.zeros_like()?, Some(&mask))?;
        if self.pooling.pooling_mode_cls_token {
            return states.i((.., 0))?.to_vec2();
        }
        states.broadcast_mul(&mask.to_dtype(DType::F32)?.unsqueeze(2)?)?.sum(1)?.to_vec2()
    }
}

fn parse_json<T: serde::de::DeserializeOwned>(bytes: Vec<u8>) -> serde_json::Result<T> {
    serde_json::from_slice(&bytes)
}

/// Parses one of the model's files, and adds samples from across the file to the fingerprint.
fn read<T, E: Display>(
    folder: &Path,
    name: &str,
    fingerprint: &mut Xxh3,
    parse: impl FnOnce(Vec<u8>) -> Result<T, E>,
) -> Result<T, Failure> {
    let path = folder.join(name);
    let failed = |cause: &dyn Display| {
        let hint = "the folder must hold a BERT model's config.json, tokenizer.json and \
            model.safetensors; delete a downloaded one to fetch it again";
        Failure::new(format!("cannot load {}: {cause}", path.display()), hint)
    };
    let bytes = fs::read(&path).map_err(|cause| failed(&cause))?;
    let stride = 1 + bytes.len() / FINGERPRINT_SAMPLE / 128;
    bytes.chunks(FINGERPRINT_SAMPLE).step_by(stride).for_each(|part| fingerprint.update(part));
    parse(bytes).map_err(|cause| failed(&cause))
}
