//! Compiled kernels, kept between processes. An entry is the hash of its key and code, then the
//! code. Whatever goes wrong here costs only a compilation.

use etcetera::BaseStrategy;
use std::fs::{self, File};
use std::io;
use std::path::{Path, PathBuf};
use std::time::SystemTime;
use xxhash_rust::xxh3::{Xxh3, xxh3_128};

const FOLDER_SETTING: &str = "SCANFOLD_CACHE_DIR";
const LIMIT_BYTES: u64 = 256 << 20;
const EXTENSION: &str = "scanfold-kernel";

pub struct DiskCache {
    folder: Option<PathBuf>,
    limit: u64,
}

fn checksum(key: &str, code: &[u8]) -> [u8; 16] {
    let mut hash = Xxh3::new();
    hash.update(key.as_bytes());
    hash.update(code);
    hash.digest128().to_le_bytes()
}

impl DiskCache {
    pub fn for_user() -> Self {
        let chosen = std::env::var_os(FOLDER_SETTING).filter(|folder| !folder.is_empty());
        let usual = || Some(etcetera::choose_base_strategy().ok()?.cache_dir().join("scanfold"));
        Self { folder: chosen.map(PathBuf::from).or_else(usual), limit: LIMIT_BYTES }
    }

    pub fn get_or_make<E>(
        &self,
        key: &str,
        make: impl FnOnce() -> Result<Vec<u8>, E>,
    ) -> Result<Vec<u8>, E> {
        let Some(folder) = &self.folder else { return make() };
        let path = folder.join(format!("{:032x}.{EXTENSION}", xxh3_128(key.as_bytes())));
        if let Some(code) = read(&path, key) {
            return Ok(code);
        }
        let code = make()?;
        if let Err(error) = write(folder, &path, key, &code).and_then(|()| trim(folder, self.limit))
        {
            log::info!("kernels cannot be kept in {}: {error}", folder.display());
        }
        Ok(code)
    }
}

fn read(path: &Path, key: &str) -> Option<Vec<u8>> {
    let entry = fs::read(path).ok()?;
    let (stored, code) = entry.split_first_chunk()?;
    // Entries leave in the order of their last use.
    _ = File::options()
        .write(true)
        .open(path)
        .and_then(|file| file.set_modified(SystemTime::now()));
    (*stored == checksum(key, code)).then(|| code.to_vec())
}

/// Writers of one entry write the same bytes, and a reader that comes too soon fails the checksum.
fn write(folder: &Path, path: &Path, key: &str, code: &[u8]) -> io::Result<()> {
    let mut builder = fs::DirBuilder::new();
    #[cfg(unix)]
    std::os::unix::fs::DirBuilderExt::mode(&mut builder, 0o700);
    builder.recursive(true).create(folder)?;
    fs::write(path, [&checksum(key, code), code].concat())
}

fn trim(folder: &Path, limit: u64) -> io::Result<()> {
    let paths = fs::read_dir(folder)?.filter_map(|entry| Some(entry.ok()?.path()));
    let mut entries: Vec<(SystemTime, u64, PathBuf)> = paths
        .filter(|path| path.extension().is_some_and(|extension| extension == EXTENSION))
        .filter_map(|path| {
            let facts = path.metadata().ok()?;
            Some((facts.modified().ok()?, facts.len(), path))
        })
        .collect();
    entries.sort_by(|a, b| b.cmp(a));
    let mut kept: u64 = 0;
    for (_, bytes, path) in entries {
        kept += bytes;
        if kept > limit {
            // Another process may have removed it.
            _ = fs::remove_file(path);
        }
    }
    Ok(())
}

#[cfg(test)]
mod tests {
    use super::*;
    use proptest::test_runner::{Config, RngSeed};
    use std::time::Duration;

    /// Whether the code had to be made.
    fn misses(cache: &DiskCache, key: &str) -> bool {
        let mut made = false;
        let code = cache.get_or_make(key, || {
            made = true;
            Ok::<_, ()>(key.repeat(100).into_bytes())
        });
        assert_eq!(code.unwrap(), key.repeat(100).as_bytes());
        made
    }

    fn files(folder: &Path) -> Vec<PathBuf> {
        fs::read_dir(folder).unwrap().map(|entry| entry.unwrap().path()).collect()
    }

    #[test]
    fn any_damage_costs_one_compilation() {
        let root = tempfile::tempdir().unwrap();
        let cache = DiskCache { folder: Some(root.path().join("new folder")), limit: 1000 };
        assert!(misses(&cache, "a") && !misses(&cache, "a"));
        let path = files(cache.folder.as_ref().unwrap()).remove(0);
        let whole = fs::read(&path).unwrap();
        for at in 0..whole.len() {
            let mut flipped = whole.clone();
            flipped[at] ^= 1 << (at % 8);
            for damaged in [&whole[..at], &flipped] {
                fs::write(&path, damaged).unwrap();
                assert!(misses(&cache, "a") && !misses(&cache, "a"));
            }
        }
    }

    proptest::proptest! {
        #![proptest_config(Config { rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Config::default() })]

        #[test]
        fn no_made_up_entry_is_believed(entry: Vec<u8>) {
            let root = tempfile::tempdir().unwrap();
            let cache = DiskCache { folder: Some(root.path().to_owned()), limit: 1000 };
            assert!(misses(&cache, "a"));
            fs::write(files(root.path()).remove(0), entry).unwrap();
            assert!(misses(&cache, "a") && !misses(&cache, "a"));
        }
    }

    #[test]
    fn a_folder_that_cannot_be_made_only_misses() {
        let file = tempfile::NamedTempFile::new().unwrap();
        let cache = DiskCache { folder: Some(file.path().join("below a file")), limit: 1000 };
        assert!(misses(&cache, "a") && misses(&cache, "a"));
    }

    #[test]
    fn the_least_recently_used_entry_leaves_and_other_files_stay() {
        let root = tempfile::tempdir().unwrap();
        let cache = DiskCache { folder: Some(root.path().to_owned()), limit: 250 };
        fs::write(root.path().join("notes.txt"), [0; 999]).unwrap();
        assert!(misses(&cache, "a") && misses(&cache, "b"));
        for path in files(root.path()) {
            let file = File::options().write(true).open(path).unwrap();
            file.set_modified(SystemTime::now() - Duration::from_secs(99)).unwrap();
        }
        assert!(!misses(&cache, "a") && misses(&cache, "c"));
        assert_eq!(files(root.path()).len(), 3);
        assert!(
            !misses(&cache, "a") && misses(&cache, "b") && root.path().join("notes.txt").exists()
        );
    }

    #[test]
    fn racing_users_all_get_whole_entries() {
        let root = tempfile::tempdir().unwrap();
        let cache = DiskCache { folder: Some(root.path().to_owned()), limit: 250 };
        std::thread::scope(|scope| {
            for _ in 0..8 {
                scope.spawn(|| {
                    ["a", "b", "c"].repeat(50).iter().filter(|key| misses(&cache, key)).count()
                });
            }
        });
        assert!(files(root.path()).len() <= 2);
    }
}
